package fleet

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/codemap"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/migrate"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/xslices"
)

// resolve returns the paths of a location in the form in which they can be compared.
func resolve(l codemap.Location) codemap.Location {
	if l.Dir == "" {
		return l
	}
	return codemap.Location{Dir: safefile.RealPath(l.Dir), VarFiles: xslices.Map(l.VarFiles, safefile.RealPath)}
}

// sharesCode reports whether the work on one cluster may change the files or the state of another.
func (m *Member) sharesCode(other *Member) bool {
	if m.location.Dir == "" || other.location.Dir == "" {
		return false
	}
	return m.location.Dir == other.location.Dir || m.editReaches(other) || other.editReaches(m)
}

// editReaches reports whether a member's edit is in a file that another may read. Any root module may
// read what is neither in the member's own folder nor one of its var files, such as a module.
func (m *Member) editReaches(other *Member) bool {
	return m.Code != nil && slices.ContainsFunc(xslices.Map(m.Code.Paths(), safefile.RealPath), func(path string) bool {
		return !m.holds(path) || other.holds(path)
	})
}

func (m *Member) holds(path string) bool {
	return filepath.Dir(path) == m.location.Dir || slices.Contains(m.location.VarFiles, path)
}

// lockOnOpen has a migration take the lock of its folder as it opens the code, since Terraform
// cannot run twice in one. The checks before that go on side by side.
func lockOnOpen(deps *migrate.Deps, folder *sync.Mutex) (unlock func()) {
	open, held := deps.OpenEditor, false
	if open != nil {
		deps.OpenEditor = func(ctx context.Context, c *aks.Cluster) (editor.Editor, finding.List, error) {
			folder.Lock()
			held = true
			return open(ctx, c)
		}
	}
	return func() {
		if held {
			folder.Unlock()
		}
	}
}

// writeEdits edits the code of each member that is not blocked. They go one at a time, and each edit
// is worked out anew, as it may build on the one before.
func (r *rollout) writeEdits(ctx context.Context) {
	for _, m := range r.Members {
		if m.Code == nil || !slices.Contains([]State{Ready, Rehearsed, Unchecked}, m.State) || ctx.Err() != nil {
			continue
		}
		opts, checked := r.options(m.Cluster), *m
		opts.Write, opts.Prove, opts.EarlierProof = true, m.Migration.ProofAhead != nil, m.Migration.ProofAhead
		result, err := r.attempt(ctx, m, opts, stopBeforeWriting)
		m.Findings = result.Findings
		switch {
		case err != nil:
			m.fail(err)
		case m.Findings.Has(finding.Blocker):
			m.State = Blocked
		default:
			m.State, m.Migration.Rehearsed = checked.State, checked.Migration.Rehearsed
		}
	}
}
