package terraform

import "context"

// readState reports whether it could read the state, which helps to find the code. With --apply
// it must: whatever would stop the last plan should stop the first write.
func (e *Editor) readState(ctx context.Context) (read bool, err error) {
	dir := e.Root.Dir
	e.program, err = e.FindProgram()
	switch {
	case err != nil && (e.WillApply || e.WillRehearse):
		return false, err
	case e.WillApply:
		e.Progress.Acting("reading the state of %s", dir)
		if err := e.program.Init(ctx, dir); err != nil {
			return false, err
		}
		e.state, err = e.program.State(ctx, dir)
		return true, err
	case err == nil && (e.Live || e.WillRehearse):
		e.state, err = e.program.State(ctx, dir)
		read = err == nil
		if !read {
			e.Progress.Warn("the state of %s cannot be read, so the code alone counts", dir)
		}
	}
	return read, nil
}
