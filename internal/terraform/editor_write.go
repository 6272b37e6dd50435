package terraform

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/xslices"
)

// editAt returns the edit for a cluster that has some settings. Each is an edit of the code as it
// was previewed, so the last is the previewed one whatever came between.
func (e *Editor) editAt(settings aks.Changes) source.Edit {
	edit := e.editFor(e.goalOf(settings))
	for _, file := range edit.Files {
		e.paths = append(e.paths, file.Path)
	}
	return edit
}

// isAhead reports whether the code has the whole edit already, as after --write, and the cluster has not migrated.
func (e *Editor) isAhead() bool { return e.pending && !e.manual && len(e.previewed.Files) == 0 }

// editFor returns the edit for a goal on the way or, if the code cannot say that, for the nearest that it can.
func (e *Editor) editFor(goal source.Goal) source.Edit {
	if e.manual {
		return source.Edit{}
	}
	if !goal.Identity.Equal(e.goal.Identity) {
		goal.Identity = source.Identity{} // Its step is yet to come, or Azure has undone it.
	}
	// Code that names the wrong engine plans an update. Code that stays on the old
	// mode for want of that edit plans a replacement.
	engines := []aks.Engine{goal.Network.Engine, e.cluster.Network().Engine}
	if goal.Network.Mode == e.goal.Network.Mode {
		engines = slices.Insert(engines, 1, e.goal.Network.Engine)
	}
	for _, engine := range xslices.Unique(engines) {
		goal.Network.Engine = engine
		if edit := e.code.Edit(goal); len(edit.Manual) == 0 {
			return edit
		}
	}
	return source.Edit{}
}

// CheckFiles implements [editor.Editor].
func (e *Editor) CheckFiles() (found finding.List) {
	if e.noteChange(); e.changed != "" {
		found.Add(finding.New(finding.FilesChanged, e.changed, "This file was modified after akshift computed the edit."))
	}
	for _, path := range xslices.Unique(e.paths) {
		if err := safefile.CheckWritable(path); err != nil {
			found.Add(finding.New(finding.FileNotWritable, path, "%v.", err))
		}
	}
	return found
}

// Write implements [editor.Editor].
func (e *Editor) Write(settings aks.Changes) ([]string, error) {
	goal := e.goalOf(settings)
	if !slices.ContainsFunc(settings, inIdentity) {
		goal.Identity = e.shownIdentity
	}
	e.shownIdentity = goal.Identity
	files := e.editFor(goal).Files
	if moved := goal.Network != e.cluster.Network() || goal.Identity != (source.Identity{}) && goal.Identity.Equal(e.goal.Identity); e.isAhead() && !moved {
		files = nil // The user's own edit stays until Azure has a step.
	}
	if len(files)+len(e.written) > 0 && e.noteChange() {
		// Azure is already ahead, so an edit that is not proved is better than none.
		if err := e.readAgain(); err != nil {
			return nil, err
		}
		files = e.editFor(goal).Files
	}

	// What an earlier stop changed goes back to what it was, unless this one changes it too.
	next := map[string]safefile.Change{}
	for _, file := range files {
		next[file.Path] = file
	}
	var changes []safefile.Change
	for path, earlier := range e.written {
		if _, edited := next[path]; !edited {
			next[path] = safefile.Change{Path: path, Old: earlier.Old, New: earlier.Old}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(next)) {
		change := next[path]
		if earlier, ok := e.written[path]; ok {
			change.Old = earlier.New
		}
		if !slices.Equal(change.Old, change.New) {
			changes = append(changes, change)
		}
	}
	paths, err := writeEdit(changes)
	if err == nil {
		e.written = next
	}
	return paths, err
}

// noteChange reports whether someone else has changed the code since it was last read.
func (e *Editor) noteChange() bool {
	path := e.code.Changed(slices.Collect(maps.Values(e.written)))
	e.changed = cmp.Or(e.changed, path)
	return path != ""
}

// readAgain starts over from the code as it is on disk.
func (e *Editor) readAgain() error {
	code, err := e.code.Root.Find(e.cluster.ID(), e.code.Address)
	if err != nil {
		return fmt.Errorf("the code has changed since akshift read it: %w", err)
	}
	if manual := code.Edit(e.goal).Manual; len(manual) > 0 {
		return fmt.Errorf("the code has changed since akshift read it, and %s", manualStep(manual[0]))
	}
	e.code, e.written = code, nil
	return nil
}

func writeEdit(files []safefile.Change) ([]string, error) {
	if err := safefile.Apply(files...); err != nil {
		return nil, err
	}
	return xslices.Map(files, func(c safefile.Change) string { return c.Path }), nil
}
