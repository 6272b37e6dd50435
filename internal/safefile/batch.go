package safefile

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/xslices"
)

// File is the name and content of a file to write.
type File struct {
	Name string
	Data []byte
}

// Text is a file as a command's JSON shows it.
type Text struct {
	Name    string `json:"name"`
	Content string `json:"content"`
}

// Texts returns files as text. It is never nil.
func Texts(files ...File) []Text {
	return xslices.Map(files, func(f File) Text { return Text{f.Name, string(f.Data)} })
}

// Batch is a set of files in one folder that are written together, or not at all.
type Batch struct {
	dir     string
	files   []File
	changes []Change
}

// Prepare compares files with what dir holds, and refuses to lose any unless forced. It writes
// nothing. With no dir, the batch is empty.
func Prepare(dir string, files []File, force bool) (*Batch, error) {
	if dir == "" {
		return new(Batch), nil
	}
	b := &Batch{dir: dir, files: files}
	var lost []string
	for _, f := range files {
		if !filepath.IsLocal(f.Name) {
			return nil, fmt.Errorf("refusing to write %q, which is outside %s", f.Name, dir)
		}
		path := filepath.Join(dir, f.Name)
		old, err := content(path)
		if err != nil {
			return nil, err
		}
		if data := append([]byte{}, f.Data...); !same(old, data) {
			b.changes = append(b.changes, Change{path, old, data})
			if old != nil && !force {
				lost = append(lost, path)
			}
		}
	}
	if len(lost) > 0 {
		return nil, fmt.Errorf("refusing to overwrite %s with different content: pass --force to overwrite, or choose another --dir", strings.Join(lost, ", "))
	}
	return b, nil
}

// Commit writes the files, as [Apply] does, and says what became of each.
func (b *Batch) Commit(say func(format string, args ...any)) error {
	if b.dir == "" {
		return nil
	}
	if err := os.MkdirAll(b.dir, 0o755); err != nil {
		return err
	}
	for _, c := range b.changes {
		if err := os.MkdirAll(filepath.Dir(c.Path), 0o755); err != nil {
			return err
		}
	}
	if err := Apply(b.changes...); err != nil {
		return err
	}
	for _, f := range b.files {
		path := filepath.Join(b.dir, f.Name)
		if slices.ContainsFunc(b.changes, func(c Change) bool { return c.Path == path }) {
			say("wrote %s", path)
		} else {
			say("%s is up to date", path)
		}
	}
	return nil
}

// Undo puts back what Commit replaced, and removes what it added.
func (b *Batch) Undo() error { return Revert(b.changes...) }

// WriteAll writes files into dir as one batch, over whatever is there.
func WriteAll(dir string, files []File) error {
	b, err := Prepare(dir, files, true)
	if err != nil {
		return err
	}
	return b.Commit(func(string, ...any) {})
}
