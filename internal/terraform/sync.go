package terraform

import (
	"context"
	"fmt"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/xslices"
)

// Syncer is an [Editor] for any setting. It is an [editor.Syncer].
type Syncer struct {
	*Editor
	// last is the last comparison, and files its edit.
	last  *comparison
	files []safefile.Change
	// unimported holds a finding for each resource that an edit has added, and could not import.
	unimported finding.List
}

// OpenSync is [EditorOptions.Open] for sync.
func (o EditorOptions) OpenSync(ctx context.Context, c *aks.Cluster) (editor.Syncer, finding.List, error) {
	o.Root.Strict = true
	e, found, err := o.open(ctx, c)
	if e == nil {
		return nil, found, err
	}
	// What such a document lacks would be taken out of the code.
	if obstacles := Obstacles(c); len(obstacles) > 0 && !e.code.Azapi {
		reasons := xslices.Join(xslices.Map(obstacles, func(f finding.Finding) string { return f.Message }), " ")
		return nil, finding.List{finding.New(finding.NotChecked, e.code.Address, "The cluster was not compared with this resource. %s", reasons).Fix("%s", obstacles[0].Remedy)}, nil
	}
	return &Syncer{Editor: e}, nil, nil
}

// Compare implements [editor.Syncer].
func (s *Syncer) Compare(selected editor.Selection) (editor.Comparison, finding.List, error) {
	if s.last != nil {
		if found, err := s.findCode(); err != nil || len(found) > 0 {
			return editor.Comparison{}, found, err
		}
	}
	c := newComparison(s.Editor, s.code.Code(s.state.applied()))
	c.editSettings(selected)
	c.editChildren(selected)
	s.last, s.files, s.children = c, c.edited.Changes(), c.children()
	s.unimported = xslices.Unique(append(s.unimported, c.unimported...))

	result := editor.Comparison{Address: s.code.Address, Drift: c.drift, LeftAlone: c.leftAlone(), Diff: diff(s.files, c.public()...), Files: s.files}
	paths := xslices.Map(s.files, func(c safefile.Change) string { return c.Path })
	return result, slices.Concat(c.openQuestions(), s.unimported, ignoredByGit(paths), s.codeFindings()), nil
}

// comparison is the code of a cluster beside the cluster, and the edit that brings the two together.
type comparison struct {
	*Editor
	pairing
	limits  []providerLimit
	release azurerm.Release
	// found is the code as it is on disk, and edited has the edit so far.
	found, edited source.Code
	// masked is the code as found, without its secrets.
	masked     source.Code
	secrets    []string
	drift      []editor.Drift
	unimported finding.List
}

func newComparison(e *Editor, code source.Code) *comparison {
	c := &comparison{Editor: e, pairing: newPairing(e, code), limits: e.providerLimits(), found: code, edited: code, masked: code.Masked(), secrets: code.Secrets()}
	c.release = func(version string) bool {
		_, older := olderThan(c.limits, version)
		return !older
	}
	return c
}

// compare returns how one resource differs in a revision of the code.
func (c *comparison) compare(code source.Code, p pair) azurerm.Comparison {
	return p.live.Compare(code.Config(p.Address), c.release)
}

// editSettings finds the drift of the resources that both sides have, and ends as much of the selected as it can.
func (c *comparison) editSettings(selected editor.Selection) {
	var differences [][]azurerm.Difference
	var drift [][]editor.Drift
	for _, p := range c.pairs {
		differences = append(differences, c.compare(c.found, p).Differences)
		drift = append(drift, c.describe(p, differences[len(drift)]))
	}
	for i, p := range c.pairs {
		refusals := map[string]string{}
		for j, d := range differences[i] {
			switch _, tried := refusals[d.Bundle]; {
			case tried || !selected(drift[i][j]):
			case len(c.twice) > 0 && d.Path()[0] == azurerm.DefaultPoolBlock:
				refusals[d.Bundle] = oneBlockForAPool
			default:
				bundle := xslices.Filter(differences[i], func(other azurerm.Difference) bool { return other.Bundle == d.Bundle })
				c.edited, refusals[d.Bundle] = c.settle(c.edited, p, bundle)
			}
		}
		for j, d := range differences[i] {
			drift[i][j].Why = refusals[d.Bundle]
		}
	}
	// One edit may end other differences too, so only the whole shows which are left.
	for i, p := range c.pairs {
		left := c.compare(c.edited, p).Differences
		for j, d := range differences[i] {
			switch same := func(other azurerm.Difference) bool { return keyOf(other) == keyOf(d) }; {
			case !slices.ContainsFunc(left, same):
				drift[i][j].Fix, drift[i][j].Why = editor.Edited, ""
			case drift[i][j].Why != "":
				drift[i][j].Fix = editor.ByHand
			default:
				drift[i][j].Fix = editor.NotSelected
			}
		}
	}
	c.drift = slices.Concat(drift...)
}

// keyOf tells a difference from the others of its resource, in any revision of the code.
func keyOf(d azurerm.Difference) string {
	return fmt.Sprint(d, d.Code, d.Live)
}

// settle ends a bundle of differences, and those that come of that, as a new block may need more than the
// switch that makes it. If it cannot end them all, it ends none, and says why in sentences.
func (c *comparison) settle(code source.Code, p pair, bundle []azurerm.Difference) (_ source.Code, why string) {
	trial, tried := code, map[string]bool{}
	all := func(address string) []azurerm.Difference {
		other, paired := xslices.Find(append(slices.Clip(c.pairs), p), func(p pair) bool { return p.Address == address })
		if !paired {
			return nil
		}
		return c.compare(trial, other).Differences
	}
	belongs := func(d azurerm.Difference) bool {
		return slices.ContainsFunc(bundle, func(first azurerm.Difference) bool { return first.Covers(d) })
	}
	for {
		left := xslices.Filter(all(p.Address), belongs)
		// A companion shows only while the rest of its bundle does.
		d, more := xslices.Find(append(xslices.Filter(left, func(d azurerm.Difference) bool { return d.Companion }), left...), func(d azurerm.Difference) bool { return !tried[keyOf(d)] })
		if !more || len(tried) > mostFixes {
			undone := func(d azurerm.Difference) bool { return !d.OnlyIgnorable() && !c.isInside(d, bundle[0]) }
			if i := slices.IndexFunc(left, undone); i >= 0 {
				return code, fmt.Sprintf("Edit %s by hand: akshift's automatic edits conflict with each other.", left[i])
			}
			if refusal := c.refusal(code, trial); refusal != "" {
				return code, refusal
			}
			return trial, why
		}
		switch tried[keyOf(d)] = true; {
		case len(d.Fixes) == 0:
			return code, "If the cluster's value is the right one, change " + d.String() + " by hand."
		case c.adopts && d.OnlyIgnorable(): // No value is written.
		case !d.Block && c.comesFromSecret(p, d):
			return code, fmt.Sprintf("%s comes from a sensitive input, which akshift does not write. Change the input by hand.", d)
		}
		next, manual := trial.Fix(p.Address, d, all)
		if trial = next; manual == nil || d.Optional {
			continue
		}
		// What is left of a new block for want of ignore_changes, or of a module's input, is better than no block.
		if why = c.instruction(d, *manual, len(bundle) == 1); !bundle[0].Block || !d.OnlyIgnorable() && !c.isInside(d, bundle[0]) {
			return code, why
		}
	}
}

// isInside reports whether a difference is in a block that an adoption adds. That keeps the block, and lists the difference.
func (c *comparison) isInside(d, block azurerm.Difference) bool {
	return c.adopts && block.Block && len(d.Blocks) > len(block.Blocks)
}

// mostFixes ends a bundle whose edits go round in a circle.
const mostFixes = 100
