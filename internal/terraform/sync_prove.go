package terraform

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/twin"
	"github.com/akshift/akshift/internal/xslices"
)

func (s *Syncer) unproved() finding.Finding {
	return finding.New(finding.NotChecked, s.code.Address, "The edit could not be tested with a plan, because the state could not be read: %v", sentence(s.unread)).
		Fix("Make sure that `%s init` and `%[1]s plan` work in %s, with this cluster's variables and workspace.", s.program.Name(), s.Dir)
}

// RehearseSync implements [editor.Syncer]. A live cluster is planned with a copy of the state, and one
// from a file against the twin.
func (s *Syncer) RehearseSync(ctx context.Context) (editor.Plan, finding.List, error) {
	plan := s.planAgainstTwin
	switch {
	case s.Live && s.unread != nil:
		return nil, finding.List{s.unproved()}, nil //nolint:nilerr // The finding reports it.
	case s.Live:
		plan = func(ctx context.Context) (Outcome, error) {
			s.Progress.Acting("planning a scratch copy of %s with %s", s.Dir, s.program.Name())
			return s.planInScratch(ctx, s.files)
		}
	}
	outcome, err := plan(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("the plan of the edited code failed, so nothing was written: %w", err)
	}
	return outcome, s.notQuiet(outcome), nil
}

func (s *Syncer) planAgainstTwin(ctx context.Context) (Outcome, error) {
	server, err := twin.Start(s.cluster)
	if err != nil {
		return Outcome{}, err
	}
	defer server.Close()
	outcomes, err := s.planCopies(ctx, server, s.files)
	if err != nil {
		return Outcome{}, err
	}
	return outcomes[0], nil
}

// Prove implements [editor.Syncer].
func (s *Syncer) Prove(ctx context.Context) (editor.Proof, finding.List, error) {
	proof, found, err := s.Editor.Prove(ctx)
	if outcome, planned := proof.Plan.(Outcome); planned {
		found = append(found.Without(finding.CodeNotQuiet), s.notQuiet(outcome)...)
	}
	return proof, found, err
}

// notQuiet returns a finding for each change in a real plan: what it is, what it does, and why the edit has
// not ended it. It is a blocker if verify would stop that change.
func (s *Syncer) notQuiet(outcome Outcome) (found finding.List) {
	if outcome.Empty() {
		return nil
	}
	judged := changesIn(outcome.plan)
	for _, change := range outcome.Changes {
		own := xslices.Filter(judged, func(f finding.Finding) bool { return f.Subject == change.Address })
		f := finding.New(finding.CodeNotQuiet, change.Address, "The plan shows %s.", change)
		for _, verdict := range own {
			if verdict.Change.Attribute != "" && !s.last.holdsSecret(verdict.Message) {
				f.Message += " " + verdict.Message
			}
		}
		if !own.Has(finding.Blocker) && !change.destroys() {
			f.Severity = finding.Unchecked
		}
		found.Add(f.Fix("%s", s.last.whyLeft(change)))
	}
	if len(found) == 0 {
		found.Add(finding.New(finding.CodeNotQuiet, s.code.Address, "The plan shows %s.", outcome))
	}
	return found
}

// whyLeft says, for each attribute of a planned change, why the edit has left it.
func (c *comparison) whyLeft(change Change) string {
	attributes, open := change.Attributes, c.openQuestions()
	if len(attributes) == 0 {
		attributes = []string{""}
	}
	return strings.Join(xslices.Unique(xslices.Map(attributes, func(path string) string {
		path = strings.ReplaceAll(path+".", ".0.", ".")
		about := func(attribute string) bool {
			attribute = strings.ReplaceAll(attribute, "[0]", "") + "."
			return strings.HasPrefix(path, attribute) || strings.HasPrefix(attribute, path)
		}
		d, listed := xslices.Find(c.drift, func(d editor.Drift) bool {
			return d.Resource == change.Address && d.Fix != editor.Edited && about(d.Attribute)
		})
		unknown := slices.ContainsFunc(open, func(f finding.Finding) bool {
			return f.Subject == change.Address && f.Change != nil && about(f.Change.Attribute)
		})
		switch name := strings.TrimSuffix(path, "."); {
		case listed && d.Why != "":
			return d.Why
		case listed:
			return "--only does not select " + cmp.Or(d.Attribute, d.Resource) + "."
		case unknown:
			return "The code computes " + name + ": change the values that it is computed from."
		default:
			return "akshift did not detect the drift in " + cmp.Or(name, "this resource") + " from the code: edit it by hand."
		}
	})), " ")
}
