package source

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/safefile"
)

// origin is where a module comes from.
type origin struct{ source, version string }

func (o origin) local() bool {
	source := strings.ReplaceAll(o.source, `\`, "/") + "/"
	return strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../")
}

// downloaded reports whether init fetches the module, or another one that its path leads into.
func (o origin) downloaded() bool {
	return !o.local() || strings.Contains(strings.ReplaceAll(o.source, `\`, "/"), ".terraform/modules/")
}

func (o origin) String() string {
	if o.version == "" {
		return aks.RedactText(o.source)
	}
	return aks.RedactText(o.source) + ", version " + o.version
}

// folder returns that of a local module, which is called from dir.
func (o origin) folder(dir string) string {
	return filepath.Join(dir, strings.ReplaceAll(o.source, `\`, "/"))
}

var gitRef = lazyregexp.New(`[?&]ref=([^&]+)`)

// ref returns the tag, branch or commit in a source, or "".
func (o origin) ref() string {
	if match := gitRef.FindStringSubmatch(o.source); match != nil {
		return match[1]
	}
	return ""
}

func (b *block) origin() origin {
	return origin{Literal(b.attrs["source"]), Literal(b.attrs["version"])}
}

// download is an entry in the list of modules that init keeps.
type download struct{ Key, Source, Version, Dir string }

// serves reports whether the download is still what a call asks for.
func (d download) serves(o origin) bool {
	wanted, badConstraint := version.NewConstraint(o.version)
	got, badVersion := version.NewVersion(d.Version)
	return d.Dir != "" && (origin{source: d.Source}).ref() == o.ref() && (badConstraint != nil || badVersion != nil || wanted.Check(got))
}

// downloads returns the modules that init has put below a folder, by their paths of calls, such as "a.b".
func (r *revision) downloads(dir, dataDir string) map[string]download {
	path := filepath.Join(resolve(dir, dataDir), "modules", "modules.json")
	return r.manifests.get(path, func() map[string]download {
		var manifest struct{ Modules []download }
		data, _ := r.read(path)
		_ = json.Unmarshal(data, &manifest) // With none, no module is at hand.
		all := map[string]download{}
		for _, m := range manifest.Modules {
			m.Dir = r.name(resolve(dir, m.Dir))
			all[m.Key] = m
		}
		return all
	})
}

// downloadedFrom returns where init got the module of a call. For a path, that is the download which it leads into.
func (in *instance) downloadedFrom() origin {
	from, downloads := in.block.origin(), in.downloads(in.workDir, in.dataDir())
	from.version = cmp.Or(downloads[in.callPath+in.block.typ].Version, from.version)
	if !from.local() {
		return from
	}
	for _, key := range slices.Sorted(maps.Keys(downloads)) {
		d := downloads[key]
		if outer := (origin{d.Source, d.Version}); d.Source != "" && !outer.local() && safefile.Within(in.absolute(from.folder(in.dir)), in.absolute(d.Dir)) {
			return outer
		}
	}
	return from
}

// resolve returns a path that is relative to dir, unless it is absolute.
func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// callee returns the module that a call leads to, or nil if that is not at hand.
func (s *scope) callee(call *block) *module {
	from, dir := call.origin(), ""
	switch copied := s.downloads(s.workDir, s.dataDir())[s.callPath+call.typ]; {
	case from.local():
		dir = from.folder(s.dir)
	case copied.serves(from):
		dir = copied.Dir
	}
	for outer := s; dir != ""; outer = outer.caller.scope {
		if outer.dir == dir {
			return nil
		}
		if outer.caller == nil {
			break
		}
	}
	if dir != "" {
		if m, _ := s.use(dir); m != nil && len(m.files) > 0 {
			return m
		}
	}
	return model(from)
}

// Absent is a module whose code is not at hand.
type Absent struct {
	// Address is that of the call, or "" for the source of a Terragrunt unit.
	Address, Source string
	At              editor.Position
	// Local is set if it should be in the repository.
	Local bool
}

// checkCalls reads each local module that m leads to. The chain holds the folders on the way there.
func (r *revision) checkCalls(m *module, chain []string, checked map[string]bool) error {
	chain = append(slices.Clip(chain), r.real(m.dir))
	for _, call := range m.objects {
		if call.kind != "module" || !call.origin().local() {
			continue
		}
		dir := call.origin().folder(m.dir)
		if slices.Contains(chain, r.real(dir)) {
			return fmt.Errorf("%s: %s leads back to %s, so the module calls itself recursively: correct its source", positionOf(call.at), call.address, dir)
		}
		if checked[r.real(dir)] {
			continue
		}
		checked[r.real(dir)] = true
		child, err := r.module(dir)
		if err == nil {
			err = r.checkCalls(child, chain, checked)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
