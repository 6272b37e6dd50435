package bootstrap

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/safefile"
)

// Chart is where a Helm chart comes from.
type Chart struct {
	// Repository is empty for a local chart, whose Name is its path.
	Repository string `json:"repository,omitempty"`
	Name       string `json:"name"`
	Version    string `json:"version"`
}

// The charts, in releases that their makers have published.
var (
	ASOChart         = Chart{"https://raw.githubusercontent.com/Azure/azure-service-operator/main/v2/charts", "azure-service-operator", "2.20.0"}
	CertManagerChart = Chart{"https://charts.jetstack.io", "cert-manager", "v1.21.1"}
)

// oneRelease matches a version that is no range. Helm would resolve a range past the
// check of an upgrade.
var oneRelease = lazyregexp.New(`^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$`)

// From returns the chart from a mirror's URL or a local path, if that is not "", and in
// a version, if that is not "".
func (c Chart) From(source, version string) (Chart, error) {
	c.Version = cmp.Or(version, c.Version)
	if !oneRelease.MatchString(c.Version) {
		return c, fmt.Errorf("the chart version %s is not an exact version: give it as MAJOR.MINOR.PATCH", version)
	}
	if source == "" || strings.Contains(source, "://") {
		if strings.ContainsAny(source, "@?") {
			return c, errors.New("a chart URL must not contain credentials or a query string, because it is written into the Terraform code: log in with `helm registry login` or `helm repo add`")
		}
		c.Repository = cmp.Or(strings.TrimSuffix(strings.TrimRight(source, "/"), "/"+c.Name), c.Repository)
		return c, nil
	}
	own, err := localVersion(source)
	switch {
	case err != nil:
		return c, fmt.Errorf("%s is not a Helm chart (%w): give a repository URL, a chart folder or a .tgz", source, err)
	case version != "" && strings.TrimPrefix(version, "v") != strings.TrimPrefix(own, "v"):
		return c, fmt.Errorf("the chart %s is version %s, not %s: remove the version flag", source, own, version)
	}
	absolute, err := filepath.Abs(source)
	return Chart{Name: filepath.ToSlash(absolute), Version: own}, err
}

// localVersion reads the version of a chart in a folder or an archive.
func localVersion(source string) (string, error) {
	name := source
	if safefile.IsFolder(source) {
		name = filepath.Join(source, "Chart.yaml")
	}
	f, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	var description io.Reader = f
	if name == source {
		if description, err = describedIn(f); err != nil {
			return "", err
		}
	}
	var chart struct{ Version string }
	if err := yaml.NewDecoder(io.LimitReader(description, 1<<20)).Decode(&chart); err != nil || chart.Version == "" {
		return "", errors.New("its Chart.yaml has no version")
	}
	return chart.Version, nil
}

func describedIn(archive io.Reader) (io.Reader, error) {
	plain, err := gzip.NewReader(archive)
	if err != nil {
		return nil, err
	}
	for files := tar.NewReader(plain); ; {
		header, err := files.Next()
		if err != nil {
			return nil, errors.New("it contains no Chart.yaml")
		}
		if top, _ := path.Match("*/Chart.yaml", header.Name); top {
			return files, nil
		}
	}
}
