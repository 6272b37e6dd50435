// Package safefile writes files so that no interruption leaves half of one, and reads
// them so that none exhausts memory.
package safefile

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
)

// Write replaces the file at path in one step. An existing file keeps its mode,
// and a symbolic link its target. A new file gets perm, less the umask.
func Write(path string, data []byte, perm fs.FileMode) error {
	d, err := stage(path, data, perm)
	if err != nil {
		return err
	}
	defer d.discard()
	return d.publish(true)
}

// Change is the content of a file before and after. Old is nil if there is no file yet.
type Change struct {
	Path     string
	Old, New []byte
}

// Apply makes all of the changes or none. It refuses if someone else has changed one of
// the files since its old content was read.
func Apply(changes ...Change) error {
	// Whatever needs room on the disk comes before the first file is touched.
	drafts, err := stageAll(changes)
	for _, d := range drafts {
		defer d.discard()
	}
	if err != nil {
		return err
	}
	var made []Change
	for i, c := range changes {
		now, err := content(c.Path)
		switch {
		case err != nil:
		case same(now, c.New):
			continue
		case !same(now, c.Old):
			err = changedMeanwhile(c.Path)
		default:
			err = drafts[i].publish(c.Old != nil)
		}
		if err != nil {
			return errors.Join(err, Revert(made...))
		}
		made = append(made, c)
	}
	return nil
}

// CheckWritable returns an error if the user may not write a file, or its folder takes no new one. It changes nothing.
func CheckWritable(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	f.Close()
	d, err := stage(path, nil, 0o600)
	if err == nil {
		d.discard()
	}
	return err
}

// Revert undoes changes, but for those that someone has built on since.
func Revert(changes ...Change) error {
	var errs []error
	for _, c := range changes {
		switch now, err := content(c.Path); {
		case err != nil, !same(now, c.New):
			errs = append(errs, err)
		case c.Old == nil:
			errs = append(errs, os.Remove(c.Path))
		default:
			errs = append(errs, Write(c.Path, c.Old, 0o644))
		}
	}
	return errors.Join(errs...)
}

// content returns that of a file, which is nil only if there is none.
func content(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return append([]byte{}, data...), err
}

func same(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

func changedMeanwhile(path string) error {
	return fmt.Errorf("%s changed while akshift was running, so nothing was written: run the same command again", path)
}

// draft is the whole content for path, in a temporary file beside it.
type draft struct{ path, temporary string }

// stageAll makes the draft of each change, several at a time, since each waits for the disk. After an
// error, which is that of the first change that failed, the drafts must still be discarded.
func stageAll(changes []Change) ([]draft, error) {
	drafts, errs := make([]draft, len(changes)), make([]error, len(changes))
	var staging errgroup.Group
	staging.SetLimit(8)
	for i, c := range changes {
		staging.Go(func() error {
			drafts[i], errs[i] = stage(c.Path, c.New, 0o644)
			return errs[i]
		})
	}
	if staging.Wait() != nil {
		return drafts, cmp.Or(errs...)
	}
	return drafts, nil
}

func stage(path string, data []byte, perm fs.FileMode) (draft, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := os.Stat(path)
	exists := err == nil
	if exists {
		if !old.Mode().IsRegular() {
			return draft{}, fmt.Errorf("cannot write %s: it is not a regular file", path)
		}
		perm = old.Mode().Perm()
	}
	d := draft{path, filepath.Join(filepath.Dir(path), ".akshift-"+rand.Text()+".tmp")}
	f, err := os.OpenFile(d.temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return draft{}, d.explain(err)
	}
	if _, err = f.Write(data); err == nil && exists {
		err = f.Chmod(perm)
	}
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		d.discard()
		return draft{}, d.explain(err)
	}
	return d, nil
}

func (d draft) publish(replace bool) error {
	// Of two runs that link, one fails. Not every file system has links.
	if !replace {
		if err := os.Link(d.temporary, d.path); err == nil {
			return nil
		} else if errors.Is(err, fs.ErrExist) {
			return changedMeanwhile(d.path)
		}
	}
	if err := os.Rename(d.temporary, d.path); err != nil {
		return d.explain(err)
	}
	return nil
}

func (d draft) discard() { os.Remove(d.temporary) }

// explain leaves out the temporary file's name, which would only confuse.
func (d draft) explain(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", d.path, err)
}
