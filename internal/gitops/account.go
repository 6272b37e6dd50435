package gitops

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/shell"
	"github.com/akshift/akshift/internal/xslices"
)

// fate is what the builds have made of a file.
type fate struct {
	read bool
	// failure is that of the builds that start at the file.
	failure finding.List
	// waitsFor is a build that needs the file, and failed before it got there.
	waitsFor *build
}

// account returns the repository that builds make, with an entry for every file.
func (l *loader) account(builds []*build) (*Repository, error) {
	r := &Repository{ignores: l.sourceIgnores(), loader: l}
	fates := map[*file]*fate{}
	fateOf := func(f *file) *fate {
		if fates[f] == nil {
			fates[f] = &fate{}
		}
		return fates[f]
	}
	for _, b := range l.deployed(builds) {
		for _, f := range b.read {
			fateOf(f).read = true
		}
		for _, f := range b.pending {
			fateOf(f).waitsFor = b
		}
		if len(b.failure) > 0 {
			fateOf(l.blamed(b)).failure.Add(b.failure...)
		}
		r.Deployments, r.builds = append(r.Deployments, b.Deployment), append(r.builds, b)
	}
	files := xslices.Unique(slices.Concat(l.found, slices.Collect(maps.Keys(fates))))
	slices.SortFunc(files, func(a, b *file) int { return cmp.Compare(a.path, b.path) })
	for _, f := range files {
		entry, err := l.entry(f, *fateOf(f))
		if err != nil {
			return nil, err
		}
		r.Files = append(r.Files, entry)
	}
	return r, nil
}

// deployed returns the whole builds, but for that of a kustomization that the one around it leaves out.
func (l *loader) deployed(builds []*build) []*build {
	return slices.DeleteFunc(whole(builds), func(b *build) bool { return b.entry != nil && l.leftOut(b.entry) })
}

// whole returns the builds but for those of a file that is only a part of another build.
func whole(builds []*build) []*build {
	part := map[*file]bool{}
	for _, b := range builds {
		for _, f := range b.read {
			part[f] = part[f] || f != b.entry && (b.entry == nil || !f.isKustomization() || len(b.failure) == 0)
		}
		for _, f := range b.pending {
			part[f] = part[f] || b.entry == nil
		}
	}
	return slices.DeleteFunc(builds, func(b *build) bool { return b.entry != nil && part[b.entry] })
}

// leftOut reports whether a kustomization lies in another one's folder, and neither it nor the user says that it is applied by itself.
func (l *loader) leftOut(k *file) bool {
	later := len(k.objects) > 0 && k.objects[0].Annotation(manifest.LaterAnnotation) == "true"
	return k.isKustomization() && !later && k.folderName() != "." && l.governor(k) != nil
}

// blamed returns the file that asks for a build.
func (l *loader) blamed(b *build) *file {
	if b.entry != nil {
		return b.entry
	}
	return l.fileOf(b.By)
}

func (l *loader) entry(f *file, fate fate) (File, error) {
	e := File{Path: f.path, Real: f.real, Original: l.originalOf(f), Findings: fate.failure}
	unread := func(format string, args ...any) finding.Finding {
		return finding.New(finding.InputUnread, f.path, format, args...).At(f.path, 1)
	}
	switch k := l.governor(f); {
	case fate.read, len(fate.failure) > 0:
		e.Pending = fate.waitsFor != nil
	case fate.waitsFor != nil:
		e.Pending, e.SetAside = true, fmt.Sprintf("This file is part of %s, which could not be rendered.", l.blamed(fate.waitsFor).path)
	case f.ignored != "":
		e.SetAside = f.ignored
	case f.template && !f.relevant:
		e.SetAside = "This file is a template, and mentions no kind that akshift checks."
	case f.template:
		e.Findings.Add(l.templateFinding(f))
	case f.isComponent():
		e.SetAside = "No kustomization includes this component."
	case f.isKustomization() && k != nil && slices.ContainsFunc(l.closure(f), (*file).leadsToCluster), k != nil && f.named && f.relevant:
		e.Findings.Add(unread("%s does not list this file, so it is not known whether the file is applied.", k.path).
			Fix("Add the file to the kustomization's resources. If it is deployed separately, pass it to `akshift %s` without %s.", l.Command, k.path))
	case k != nil:
		e.SetAside = fmt.Sprintf("%s does not include this file, so it is not applied.", k.path)
		if f.relevant && !k.isComponent() && !l.leftOut(k) {
			e.Findings.Add(finding.New(finding.FileNotApplied, f.path, "%s", e.SetAside).At(f.path, 1))
		}
	case f.err != nil && (f.named || f.relevant) && l.mirror.copy == "": // A base cannot be corrected.
		return e, f.err
	case f.err != nil && f.foreignJSON:
		e.SetAside = "This file is not plain JSON, and has no apiVersion."
	default:
		e.Findings.Add(unread("This file cannot be read: %s.", strings.TrimPrefix(fmt.Sprint(f.err), f.path+":")))
	}
	return e, nil
}

func (l *loader) templateFinding(f *file) finding.Finding {
	found := finding.New(finding.NotRendered, f.path, "This file is a template, which akshift does not render.").At(f.path, 1)
	pipe := "into `akshift " + l.Command + "`, with - instead of the paths."
	if f.chart == "" {
		return found.Fix("Render it, for example with `helm template`, and pipe the result %s", pipe)
	}
	up, _ := filepath.Rel(filepath.Dir(f.location), f.chart) // One is below the other.
	found.Message = "This file is a Helm template, which akshift does not render."
	return found.Fix("Pipe `helm template %s`, with your release name and values, %s", shell.Quote(path.Join(path.Dir(f.path), filepath.ToSlash(up))), pipe)
}
