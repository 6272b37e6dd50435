package gitops

import (
	"context"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/xslices"
)

// Coverage tells whether the folders that an object of Flux or Argo CD applies were read.
type Coverage struct {
	loader   *loader
	followed map[applier]bool
	// given holds the folders that were walked.
	given   map[string]bool
	sources manifest.Index
	// remotes holds the names of the repositories that a checkout fetches from, by its root.
	remotes map[string][]string
}

// applier tells objects apart by their folders too, as those of several clusters may have one name.
type applier struct {
	manifest.Name
	folders string
}

func applierOf(o manifest.Object) applier {
	return applier{manifest.NameOf(o.Object), strings.Join(Folders(o), " ")}
}

// Coverage returns that of the repository's files.
func (r *Repository) Coverage() *Coverage {
	sources := manifest.IndexOf(xslices.FlatMap(r.Deployments, func(d Deployment) []manifest.Object {
		return xslices.Filter(d.Objects, func(o manifest.Object) bool { return o.IsA(gitRepository) })
	}))
	c := &Coverage{loader: r.loader, followed: map[applier]bool{}, given: map[string]bool{}, sources: sources, remotes: map[string][]string{}}
	for _, d := range r.Deployments {
		c.followed[applierOf(d.By)] = d.By.Exists()
	}
	for _, f := range xslices.Filter(r.loader.found, func(f *file) bool { return !f.named }) {
		c.given[f.givenFolder()] = true
	}
	return c
}

// Covers reports whether o applies folders, and each is among the files. One of the same path in another repository is not.
func (c *Coverage) Covers(ctx context.Context, o manifest.Object) bool {
	if !Deploys(o) || !o.Get("spec.sourceRef.kind").Is("", gitRepository.Kind) {
		return false
	}
	location := c.loader.fileOf(o).location
	remotes, roots, folders := c.remotesOf(ctx, gitRoot(location)), rootsOf(location), Folders(o)
	foreign := func(url string) bool { return len(remotes) > 0 && !slices.Contains(remotes, repositoryName(url)) }
	unread := func(folder string) bool {
		return !slices.ContainsFunc(roots, func(root string) bool { return c.walked(filepath.Join(root, folder)) })
	}
	read := c.followed[applierOf(o)] || len(folders) > 0 && !slices.ContainsFunc(folders, unread)
	return read && !slices.ContainsFunc(c.urlsOf(o), foreign)
}

func (c *Coverage) walked(dir string) bool {
	return safefile.IsFolder(dir) && slices.ContainsFunc(append(above(dir), dir), func(dir string) bool { return c.given[dir] })
}

// urlsOf returns those of an object's Git repositories, as far as they are known.
func (c *Coverage) urlsOf(o manifest.Object) []string {
	urls := []jsondoc.Value{c.sources.Find(repositoryRef(o), o).Get("spec.url")}
	for at, v := range o.Get("spec").Leaves() {
		if len(at) > 0 && at[len(at)-1] == "repoURL" {
			urls = append(urls, v)
		}
	}
	return xslices.Filter(xslices.Map(urls, jsondoc.Value.Text), func(url string) bool { return url != "" })
}

// remotesOf returns none if there is no checkout, or Git cannot tell.
func (c *Coverage) remotesOf(ctx context.Context, root string) []string {
	if _, asked := c.remotes[root]; !asked && root != "" {
		output, _ := exec.CommandContext(ctx, "git", "-C", root, "config", "--get-regexp", `^remote\..*\.url$`).Output()
		c.remotes[root] = nil
		for line := range strings.Lines(string(output)) {
			_, url, _ := strings.Cut(strings.TrimSpace(line), " ")
			if strings.Contains(url, ":") { // A clone of a folder says nothing of its name.
				c.remotes[root] = append(c.remotes[root], repositoryName(url))
			}
		}
	}
	return c.remotes[root]
}

// repositoryName leaves out the owner, which a fork changes.
func repositoryName(url string) string { return path.Base(ownerAndName(url)) }
