package terraform

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"

	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/xslices"
)

// The azurerm releases that generated code is for.
const (
	oldestProvider = "4.74.0"
	// ProviderReleases is their constraint.
	ProviderReleases = ">= " + oldestProvider + ", < 6.0.0"
	providerSource   = "hashicorp/azurerm"
	defaultProvider  = "azurerm"
)

// Releases is the constraint on Terraform itself: 1.5 is the first with import blocks.
const Releases = ">= 1.5.0"

// provider is a provider block.
type provider struct {
	name, alias string
	// subscription is empty if the block does not spell it out.
	subscription string
}

// requirement is what a required_providers block says of azurerm. A module may
// have only one such block.
type requirement struct {
	// name is the provider's local name, or "" if the block does not list it.
	name       string
	constraint string
}

func readProviders(body hcl.Body) []provider {
	return xslices.Map(source.Blocks(body, "provider", "name"), func(b *hcl.Block) provider {
		attrs := source.Attributes(b.Body, "alias", "subscription_id")
		return provider{b.Labels[0], source.Literal(attrs["alias"]), source.Literal(attrs["subscription_id"])}
	})
}

func readRequirement(body hcl.Body) *requirement {
	for _, settings := range source.Blocks(body, "terraform") {
		// A module may have only one.
		if blocks := source.Blocks(settings.Body, "required_providers"); len(blocks) > 0 {
			entries, _ := blocks[0].Body.JustAttributes()
			for name, entry := range entries {
				fields := map[string]string{"version": source.Literal(entry), "source": "hashicorp/" + name}
				pairs, _ := hcl.ExprMap(entry.Expr)
				for _, pair := range pairs {
					fields[source.Constant(pair.Key)] = source.Constant(pair.Value)
				}
				if isAzurerm(fields["source"]) {
					return &requirement{name, fields["version"]}
				}
			}
			return &requirement{}
		}
	}
	return nil
}

func isAzurerm(source string) bool {
	return strings.HasSuffix("/"+strings.ToLower(source), "/"+providerSource)
}

func lockedRelease(lock hcl.Body) string {
	for _, b := range source.Blocks(lock, "provider", "source") {
		if isAzurerm(b.Labels[0]) {
			return source.Literal(source.Attributes(b.Body, "version")["version"])
		}
	}
	return ""
}

// requirement returns what the folder requires of azurerm, with akshift's own
// choice for what it does not say, and whether it has a required_providers block.
func (f Folder) requirement() (r requirement, declared bool) {
	for _, file := range f.files {
		if file.requirement != nil {
			r, declared = *file.requirement, true
		}
	}
	return requirement{cmp.Or(r.name, defaultProvider), cmp.Or(r.constraint, ProviderReleases)}, declared
}

// providers returns the folder's azurerm provider blocks.
func (f Folder) providers() []provider {
	required, _ := f.requirement()
	all := xslices.FlatMap(f.files, func(s sourceFile) []provider { return s.providers })
	return xslices.Filter(all, func(p provider) bool { return p.name == required.name })
}

// major returns the one major version that the folder allows, or else 0. The
// lock file has no say: `terraform init` must not change what akshift writes.
func (f Folder) major() int {
	switch four, five := f.allows(oldestProvider, "5.0.0"), f.allows("5.0.0", "6.0.0"); {
	case four && !five:
		return 4
	case five && !four:
		return 5
	}
	return 0
}

// unsupportedProvider says why the folder cannot use a supported release, or returns "".
func (f Folder) unsupportedProvider() string {
	if required, _ := f.requirement(); !f.allows(oldestProvider, "6.0.0") {
		return fmt.Sprintf("The folder requires azurerm %s, and the code needs %s", required.constraint, ProviderReleases)
	}
	if locked, err := version.NewVersion(f.locked); err == nil && locked.LessThan(version.Must(version.NewVersion(oldestProvider))) {
		return fmt.Sprintf("%s locks azurerm at %s, and the code needs %s", lockFile, f.locked, ProviderReleases)
	}
	return ""
}

// allows reports whether the folder's constraint admits a release from first up to, but without, end.
func (f Folder) allows(first, end string) bool {
	required, _ := f.requirement()
	return source.Admits(required.constraint, ">= "+first, "< "+end)
}
