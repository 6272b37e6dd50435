package policy

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/xslices"
)

// Fix is the policies that keep the flows, and what comparing again with them showed.
type Fix struct {
	// Whole is set if every rule was evaluated, and with the fix no flow differs.
	Whole bool `json:"whole"`
	// Before counts the NetworkPolicies, and After the policies of Cilium's kinds.
	Before int             `json:"before"`
	After  int             `json:"after"`
	Files  []safefile.Text `json:"files"`
	// Remaining are the flows that differ with all of the fix.
	Remaining []Flow `json:"remaining"`
	// Meanwhile are those that differ once Cilium runs, until its own kinds are applied.
	Meanwhile []Flow `json:"meanwhile"`
	// Omitted are the rules that it does not keep whole.
	Omitted []Omitted `json:"omitted"`
	// Cautions are what to see to before applying it.
	Cautions []string `json:"cautions"`

	files []safefile.File
}

// Omitted is a rule that the fix does not keep whole.
type Omitted struct {
	Location
	Reason string `json:"reason"`
	// harmless is set if the rule has no say in what is allowed.
	harmless bool
}

// fixFiles are those of a fix, by when they are to be applied.
var fixFiles = [2]manifest.File{
	before: {Name: "before/network-policies.yaml", Comment: "Apply these before the migration. They change no flow until then."},
	after:  {Name: "after/cilium-policies.yaml", Comment: "Apply these as soon as Cilium runs. Their kinds do not exist before."},
}

// fix writes one, reads it back as it would anyone's policies, and compares the flows again.
// An earlier fix among the policies is made anew, so that the files always hold all of it.
func (a *analysis) fix(n *namer, dir string) (*Fix, error) {
	own, was, differences := a.own, a.was, slices.Concat(a.differences, a.doubts, a.undeclared)
	if len(own) < len(a.policies) {
		differences = compare(was, a.engine(a.engines[after], after, own))
	}
	f := newFixer(was, own)
	f.mend(slices.DeleteFunc(slices.Clone(differences), a.undecided))
	objects := f.objects()
	fix := &Fix{Before: len(objects[before]), After: len(objects[after]), Meanwhile: []Flow{}}
	var added [2][]*policy
	for when, file := range fixFiles {
		if file.Objects = objects[when]; len(file.Objects) == 0 {
			continue
		}
		rendered := manifest.Render([]manifest.File{file})[0]
		fix.files = append(fix.files, rendered)
		var err error
		if added[when], err = a.readBack(path.Join(filepath.ToSlash(dir), rendered.Name), rendered.Data); err != nil {
			return nil, err
		}
	}
	with := func(kind phase, policies ...[]*policy) []*difference {
		return compare(was, a.engine(a.engines[kind], kind, slices.Concat(own, slices.Concat(policies...))))
	}
	if fix.Before > 0 {
		if early := n.flows(with(before, added[before])); len(early) > 0 {
			return nil, fmt.Errorf("the fix for %s would change a flow before the migration: %s", early[0].Policy, early[0])
		}
	}
	remaining := differences
	if len(fix.files) > 0 {
		remaining = with(after, added[before], added[after])
	}
	if fix.After > 0 {
		fix.Meanwhile = n.flows(slices.DeleteFunc(with(after, added[before]), a.undecided))
	}
	fix.Remaining, fix.Files = n.flows(slices.DeleteFunc(slices.Clone(remaining), a.undecided)), safefile.Texts(fix.files...)
	fix.Omitted, fix.Cautions = xslices.Unique(f.omitted), f.cautions()
	if wider := openedWider(differences, remaining); len(wider) > 0 {
		fix.Cautions = append(fix.Cautions, "The fix allows one end of some flows, and these policies open the other end after the migration. Correct these policies first: "+some(wider)+".")
	}
	fix.Whole = len(remaining) == 0 && !slices.ContainsFunc(fix.Omitted, func(o Omitted) bool { return !o.harmless })
	return fix, nil
}

// openedWider names the user's policies that open more flows with a fix than without it.
func openedWider(without, with []*difference) []string {
	more := map[string]int{}
	for sign, differences := range map[int][]*difference{-1: without, 1: with} {
		for _, d := range differences {
			if d.change == Opened && !d.rule.policy.fix && d.peers[0] >= firstPod {
				more[d.rule.policy.key()] += sign * len(d.subjects) * len(d.peers) * xslices.Sum(d.ports, func(r portRange) int { return 1 + r.last - r.first })
			}
		}
	}
	return xslices.Filter(slices.Sorted(maps.Keys(more)), func(policy string) bool { return more[policy] > 0 })
}

// cautions returns what the check of a fix cannot show.
func (f *fixer) cautions() []string {
	all := []string{}
	for _, caution := range []struct {
		of   func(piece) bool
		text string
	}{
		{
			func(p piece) bool { return p.rule.policy.lacksNamespace() },
			"Some policies of the fix have no namespace, because their source policies have none. Apply them in the same namespace as their sources: elsewhere they would isolate other pods.",
		},
		{
			func(p piece) bool { return p.action == allow && p.rule.policy.order > standardOrder && !f.complete },
			"The fix allows at order 1000 what Calico now allows at a later order. If the cluster has a Deny in between that the input lacks, compare the live cluster's policies first.",
		},
		{
			func(p piece) bool {
				return p.rule.action == allow && p.rule.ports.all() && !p.ports.all() && f.engines[before] == aks.Calico
			},
			"Where the fix removes ports from a rule for all traffic, it lists TCP and UDP ports, and so drops ICMP.",
		},
	} {
		if slices.ContainsFunc(f.pieces, caution.of) {
			all = append(all, caution.text)
		}
	}
	return all
}

func (a *analysis) readBack(name string, data []byte) ([]*policy, error) {
	objects, err := manifest.Read(name, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	inv := &inventory{topology: a.topology, tiers: a.tiers}
	inv.readPolicies(objects)
	for _, p := range inv.policies {
		p.fix = true
	}
	if len(inv.unread) > 0 {
		return nil, fmt.Errorf("the fix has a policy that cannot be read back: %s: %s", inv.unread[0].Subject, inv.unread[0].Message)
	}
	return inv.policies, nil
}

// filesFor returns those for a folder. One that an earlier fix left there and this has not is emptied.
func (f *Fix) filesFor(exists func(name string) bool) []safefile.File {
	files := slices.Clone(f.files)
	for _, file := range fixFiles {
		if exists(file.Name) && !slices.ContainsFunc(files, func(own safefile.File) bool { return own.Name == file.Name }) {
			files = append(files, safefile.File{Name: file.Name, Data: []byte("# The fix needs no policy here.\n")})
		}
	}
	return files
}
