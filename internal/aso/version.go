package aso

import (
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/manifest"
)

// removedVersions lists the API versions that ASO had, with the release that dropped them, by its notes on breaking changes.
var removedVersions = []struct {
	versions, release string
	kinds             []*Kind
}{
	{"v1beta20200601", "2.4", []*Kind{Group}},
	{"v1beta20210501", "2.4", []*Kind{Cluster, Pool}},
	{"v1api20230202preview", "2.9", []*Kind{Cluster, Pool, TrustedAccess}},
	{"v1api20210501 v1api20231102preview", "2.16", []*Kind{Cluster, Pool}},
	{"v1api20230315preview", "2.17", []*Kind{FleetMember}},
	{"v1api20230201 v1api20231001", "2.18", []*Kind{Cluster, Pool, TrustedAccess}},
	{"v1api20240402preview", "2.19", []*Kind{Cluster, Pool, TrustedAccess}},
}

// currentForm matches the names that ASO gives to new versions, and to old ones that it renames.
var currentForm = lazyregexp.New(`^v(\d{8})(?:preview)?$`)

// VersionFindings says if the operator does not serve the API version of an object of this kind.
func (k *Kind) VersionFindings(o manifest.Object) finding.List {
	version, instead := o.Ref().Version(), k.beside(DefaultVersion)
	if k.Knows(version) {
		return nil
	}
	for _, r := range removedVersions {
		if slices.Contains(r.kinds, k) && slices.Contains(strings.Fields(r.versions), version) {
			return finding.List{o.Finding(finding.VersionRemoved, "apiVersion", "ASO %s and later do not serve the API version %s.", r.release, version).
				Fix("Change the apiVersion to %s. If you still run an older ASO, pass --accept %s.", instead, finding.VersionRemoved)}
		}
	}
	newest := strings.TrimPrefix(strings.TrimPrefix(k.beside(NewestVersion), "v1api"), "v")
	if date := currentForm.FindStringSubmatch(version); date != nil && (date[1] > newest || k.Knows("v1api"+date[1])) {
		return finding.List{o.Finding(finding.InputUnread, "apiVersion", "akshift does not know the API version %s, which may be from a newer ASO.", version).
			Fix("Change the apiVersion to %s, or upgrade akshift.", instead)}
	}
	return finding.List{o.Finding(finding.ManifestRefused, "apiVersion", "ASO has no API version %s of %s.", version, k.Name).Fix("Change the apiVersion to %s.", instead)}
}
