package aks

import (
	"slices"
	"strconv"
	"strings"

	"github.com/akshift/akshift/internal/lazyregexp"
)

// Older reports whether a version, such as v1.29.4, is known to come before
// another. Text that is not a version is older than nothing.
//
// Apimachinery's util/version refuses a lone number, so an image tagged v1 would pass for new enough.
func Older(version, than string) bool {
	a, knownA := numbers(version)
	b, knownB := numbers(than)
	return knownA && knownB && slices.Compare(a[:], b[:]) < 0
}

// numbers returns those that a version starts with, if any, and zeros for the rest.
func numbers(version string) (all [4]int, known bool) {
	rest, dotted := strings.TrimPrefix(version, "v"), true
	for i := 0; i < len(all) && dotted; i++ {
		after := strings.TrimLeftFunc(rest, func(r rune) bool { return '0' <= r && r <= '9' })
		if after == rest {
			break
		}
		all[i], _ = strconv.Atoi(rest[:len(rest)-len(after)])
		rest, dotted = strings.CutPrefix(after, ".")
		known = true
	}
	return all, known
}

// MinorsBetween returns how many minor versions lead from one version of Kubernetes to another.
// It is 0 unless both are versions of the same major release.
func MinorsBetween(from, to string) int {
	a, knownA := numbers(from)
	b, knownB := numbers(to)
	if !knownA || !knownB || a[0] != b[0] {
		return 0
	}
	return b[1] - a[1]
}

// Alias reports whether a version, such as 1.33, stands for another, such as 1.33.5, or is that one.
func Alias(version, of string) bool {
	return strings.Contains(version, ".") && strings.HasPrefix(of+".", version+".")
}

var kubernetesVersion = lazyregexp.New(`^1(?:\.(?:0|[1-9]\d{0,3})){1,2}$`)

// ValidVersion reports whether text has the form in which AKS takes a version of Kubernetes: 1.33 or 1.33.5.
func ValidVersion(text string) bool { return kubernetesVersion.MatchString(text) }

// APIVersion is the version of the AKS API that azurerm 4.74 uses, so that akshift and Terraform
// see the same document.
const APIVersion = "2025-10-01"
