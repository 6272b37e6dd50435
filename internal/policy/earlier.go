package policy

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

// This file knows the policies of an earlier fix, among the input and in the folder to write to.

const (
	// fixSuffix ends the name of a fix's policy, but for a number and what kustomize adds.
	fixSuffix = "-akshift"
	// globalSources is what a namespace's copy of all global policies is written for.
	globalSources = "Calico GlobalNetworkPolicy"
)

var numberedFixSuffix = lazyregexp.New(fixSuffix + `(-\d+\b)?`)

// writtenFor returns what akshift wrote an object for, as [policy.asSource] names it. It is "" for
// any other object, also for a copy under a name of the user's.
func writtenFor(o manifest.Object) string {
	if !strings.Contains(o.Name(), fixSuffix) {
		return ""
	}
	return o.Annotation(kube.FixAnnotation)
}

// asSource names the policy in the annotation of its fix: with no namespace, which kustomize may set for both.
func (p *policy) asSource() string { return p.kind() + " " + p.Name() }

// sourceKey is a policy's namespace, and its name by [policy.asSource].
type sourceKey struct{ namespace, name string }

// markFixes finds the policies of an earlier fix. One whose source is gone has become the user's own,
// and so have all once the migration is over.
func (inv *inventory) markFixes() {
	if inv.steady() {
		return
	}
	sources := map[sourceKey]*policy{}
	for _, p := range inv.policies {
		sources[sourceKey{p.namespace, p.asSource()}] = p
		if p.namespace == "" {
			sources[sourceKey{"", p.kind()}] = p
		}
	}
	for _, p := range inv.policies {
		of := writtenFor(p.Object)
		if of == "" {
			continue
		}
		// A prefix or suffix from kustomize is in both names, and not in the annotation.
		renamed := of[:strings.LastIndex(of, " ")+1] + numberedFixSuffix.ReplaceAllString(p.Name(), "")
		for _, name := range []string{of, renamed} {
			if source := cmp.Or(sources[sourceKey{p.namespace, name}], sources[sourceKey{"", name}]); source != nil && !p.fix {
				p.fix, source.fixed = true, source.fixed || name == source.asSource()
			}
		}
	}
}

// orphaned reports a fix that outlives a standard policy. That of Calico's kinds is meant to.
func (p *policy) orphaned() finding.List {
	if of := writtenFor(p.Object); !p.fix && strings.HasPrefix(of, kube.NetworkPolicy.Kind+" ") {
		return finding.List{p.finding(finding.PolicyFixOrphaned, nil, "akshift generated this policy for the %s, which was not found.", of)}
	}
	return nil
}

// checkReplaceable returns an error if a file holds an object that the fix would not be made from again.
func (inv *inventory) checkReplaceable(file string) error {
	in, err := os.Open(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer in.Close()
	objects, err := manifest.Read(file, in)
	if err != nil {
		return fmt.Errorf("refusing to overwrite a file that cannot be read: %w; correct or delete the file, or choose another --dir", err)
	}
	sources, guarded := map[sourceKey]bool{}, map[string]bool{}
	for _, p := range xslices.Filter(inv.policies, func(p *policy) bool { return !p.fix }) {
		namespace := p.namespace
		if p.lacksNamespace() {
			namespace = ""
		}
		sources[sourceKey{namespace, p.asSource()}], guarded[p.namespace] = true, true
	}
	lost := slices.DeleteFunc(objects, func(o manifest.Object) bool {
		switch of := writtenFor(o); {
		case of == globalSources:
			return guarded[""] && guarded[o.Namespace()]
		case strings.HasPrefix(of, globalSources):
			return sources[sourceKey{"", of}]
		default:
			return sources[sourceKey{o.Namespace(), of}]
		}
	})
	if len(lost) > 0 {
		return fmt.Errorf("refusing to overwrite %s, which has objects that are not part of the fix for the compared policies: %s; "+
			"move the objects that you still need to another file and delete the rest, or choose another --dir", file, some(xslices.Map(lost, nameOf)))
	}
	return nil
}
