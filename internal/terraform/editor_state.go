package terraform

import (
	"context"
	"fmt"
)

// readState reports whether it could read the state, which helps to find the code. With --apply
// it must: whatever would stop the last plan should stop the first write.
func (e *Editor) readState(ctx context.Context) (read bool, err error) {
	dir, runsProgram := e.Root.Dir, e.WillApply || e.WillRehearse
	switch unit := e.Root.IsUnit(); {
	case unit && e.WillRehearse && !e.Live:
		return false, fmt.Errorf("%s is a Terragrunt unit, whose hooks and dependencies cannot be redirected to the local simulator: %s", dir, rehearseLive)
	case !runsProgram && (unit || !e.Live):
		return false, nil
	}
	if e.program, e.unread = e.FindProgram(); e.unread == nil {
		e.program, e.unread = e.program.For(e.Root)
	}
	switch found := e.unread == nil; {
	case !found && runsProgram:
		return false, e.unread
	case !found:
		return false, nil
	}
	e.program.WarnOfHooks(e.Progress, dir)
	if e.WillApply {
		e.Progress.Acting("reading the state of %s", dir)
		if err := e.program.Init(ctx, dir); err != nil {
			return false, err
		}
	}
	e.state, e.unread = e.program.State(ctx, dir)
	if e.WillApply {
		return true, e.unread
	}
	if e.unread != nil {
		e.Progress.Warn("the state of %s could not be read, so akshift uses only the code: check that `state pull` works in that folder", dir)
	}
	return e.unread == nil, nil
}
