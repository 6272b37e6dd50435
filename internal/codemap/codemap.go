// Package codemap reads the file of --code, which says where the code of each cluster is.
package codemap

import (
	"context"
	"fmt"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
)

// Location is a folder of manifests, or a Terraform root module and the way in which it is run for one cluster.
type Location struct {
	// Manifests is "" for Terraform. Otherwise the rest is empty.
	Manifests string

	Dir      string
	VarFiles []string
	// Vars holds KEY=VALUE. A value may be a secret.
	Vars []string
	// Workspace is "" for the one that is selected.
	Workspace string
}

// Locations holds those of clusters, by [aks.ID.Key].
type Locations map[string]Location

// Everywhere returns the locations of clusters that are all in one.
func Everywhere(location Location, clusters []aks.ID) Locations {
	all := Locations{}
	for _, id := range clusters {
		all[id.Key()] = location
	}
	return all
}

// File is one that was read.
type File struct {
	path string
	// entries is keyed by each entry's cluster.
	entries map[string]entry
}

type entry struct {
	// cluster is a resource ID, group/name or a name, in its normal form.
	cluster string
	line    int
	Location
}

// naming returns the entries that name a cluster, in the file's order.
func (f *File) naming(id aks.ID) (found []entry) {
	for _, name := range []string{string(id), id.Short(), id.Name()} {
		if e, ok := f.entries[normalName(name)]; ok {
			found = append(found, e)
		}
	}
	slices.SortStableFunc(found, func(a, b entry) int { return a.line - b.line })
	return found
}

// Locate returns the locations of those clusters that have an entry. No two entries may name one
// cluster, and no entry two: the wrong one would have its code edited.
func (f *File) Locate(clusters []aks.ID) (Locations, error) {
	found, taken := Locations{}, map[string]aks.ID{}
	for _, id := range clusters {
		entries := f.naming(id)
		if len(entries) == 0 {
			continue
		}
		e := entries[0]
		if len(entries) > 1 {
			return nil, f.errorAt(entries[1].line, "%s has an entry on line %d too: keep one of them", id.Short(), e.line)
		}
		if other, ok := taken[e.cluster]; ok {
			return nil, f.errorAt(e.line, "%s matches both %s and %s: give each cluster its own entry, keyed by its resource ID", e.cluster, other, id)
		}
		found[id.Key()], taken[e.cluster] = e.Location, id
	}
	return found, nil
}

// Unlisted takes the place of opening an editor, for a cluster that has no entry.
func (f *File) Unlisted(_ context.Context, c *aks.Cluster) (editor.Editor, finding.List, error) {
	return nil, f.NoEntry(c), nil
}

// NoEntry returns the finding for a cluster that has none.
func (f *File) NoEntry(c *aks.Cluster) finding.List {
	return finding.List{finding.New(finding.CodeNotListed, c.Name(), "%s has no entry for %s.", f.path, c.ID().Short())}
}

func (f *File) errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", f.path, line, fmt.Sprintf(format, args...))
}
