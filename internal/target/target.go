// Package target is the table of the tools that can manage a cluster. The commands take all that
// they know of a target from its row.
package target

import (
	"slices"

	"github.com/akshift/akshift/internal/adopt"
	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/operator"
	"github.com/akshift/akshift/internal/release"
	"github.com/akshift/akshift/internal/terraform"
)

// Target is a row of the table.
type Target struct {
	Name string
	// Summary is its line in the help of adopt.
	Summary string
	// Route is set if the target rests on ASO, and so takes the operator's flags.
	Route *operator.Route
	// Terraform is set if it runs that program in a folder, and so takes its flags.
	Terraform bool
	// Fits reports whether no obstacle keeps the target from a cluster.
	Fits     func(*Candidate) bool
	Generate adopt.Generator
	// Release is nil if the target cannot be released under its own name.
	Release release.Planner
}

// All is the table.
var All = append([]Target{
	{
		Name: "terraform", Summary: "Terraform code and import blocks that plan no changes", Terraform: true,
		Fits:     func(c *Candidate) bool { return len(terraform.Obstacles(c.Cluster)) == 0 },
		Generate: adopt.Terraform, Release: release.Terraform,
	},
}, operators()...)

// operators returns a row for each route to ASO or CAPZ.
func operators() (rows []Target) {
	for _, route := range operator.Routes {
		row := Target{Name: route.Name, Summary: route.Summary, Route: route, Generate: adopt.Operator(route)}
		row.Fits = func(c *Candidate) bool {
			return slices.ContainsFunc(route.Versions, c.spelledBy) && route.Fits(c.Cluster)
		}
		if route.Releases() {
			row.Release = release.Operator(route)
		}
		rows = append(rows, row)
	}
	return rows
}

// Candidate is a cluster that targets are tried on. It remembers what they would each work out.
type Candidate struct {
	*aks.Cluster
	spelled map[string]bool
}

// spelledBy reports whether a version of ASO's API has every enum value that the cluster uses.
func (c *Candidate) spelledBy(version string) bool {
	if _, tried := c.spelled[version]; !tried {
		c.spelled[version] = aso.Spells(c.Cluster, version)
	}
	return c.spelled[version]
}

// Fitting returns the names of the targets that can take a cluster. It is never nil.
func Fitting(c *aks.Cluster) []string {
	candidate := &Candidate{c, map[string]bool{}}
	names := make([]string, 0, len(All))
	for _, t := range All {
		if t.Fits(candidate) {
			names = append(names, t.Name)
		}
	}
	return names
}
