package terraform

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/akshift/akshift/internal/safefile"
)

// mirror is a private copy of the user's files. Each lies at its absolute path below the root, so
// relative paths and the names of folders still hold. It has no links: nothing that runs in it can
// write through to the originals, and it works where links cannot be made.
type mirror struct {
	root string
	// copies maps the real path of a file to its copies. Links to it give it several.
	copies map[string][]string
	size   int64
}

// The limits of a mirror. A file over the first is left out, as no code is that large.
const (
	largestFile   = 128 << 20
	largestMirror = 2 << 30
)

// notMirrored lists the folders that tools fill, and that code does not read.
var notMirrored = []string{".git", defaultDataDir, ".terragrunt-cache", "node_modules", ".venv"}

// newMirror returns an empty one. The caller must remove it.
func newMirror() (*mirror, error) {
	root, err := safefile.TempDir("akshift-scratch-")
	return &mirror{root: safefile.RealPath(root), copies: map[string][]string{}}, err
}

func (m *mirror) remove() error { return os.RemoveAll(m.root) }

// path returns the place for a file or folder of the user's, which need not exist.
func (m *mirror) path(original string) string {
	resolved := safefile.RealPath(original)
	volume := filepath.VolumeName(resolved)
	return filepath.Join(m.root, "copy", strings.ReplaceAll(volume, ":", ""), resolved[len(volume):])
}

// add copies a file, or a folder with all in it, unless it is there already.
func (m *mirror) add(ctx context.Context, original string) error {
	if exists(m.path(original)) {
		return nil
	}
	return m.copy(ctx, safefile.RealPath(original), m.path(original), nil)
}

// copy copies from a real path, which was reached through the folders above. What is gone or may
// not be read is left out: if the code needs it, the plan says so.
func (m *mirror) copy(ctx context.Context, from, to string, above []string) error {
	info, err := os.Stat(from)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, syscall.ELOOP): // A link that leads to itself.
		return nil
	case err != nil:
		return unlessUnreadable(err)
	case info.IsDir():
		return unlessUnreadable(m.copyFolder(ctx, from, to, above))
	case info.Mode().IsRegular() && info.Size() <= largestFile:
		if m.size += info.Size(); m.size > largestMirror {
			return fmt.Errorf("the repository is larger than %d GiB, which is too much to copy for a trial plan", largestMirror>>30)
		}
		m.copies[from] = append(m.copies[from], to)
		return unlessUnreadable(copyFile(from, to))
	}
	return nil
}

func (m *mirror) copyFolder(ctx context.Context, from, to string, above []string) error {
	if from == m.root || slices.Contains(above, from) {
		return nil
	}
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(to, 0o700); err != nil {
		return err
	}
	for _, entry := range entries {
		if slices.Contains(notMirrored, entry.Name()) {
			continue
		}
		path := filepath.Join(from, entry.Name())
		if !entry.IsDir() && !entry.Type().IsRegular() {
			path = safefile.RealPath(path)
		}
		if err := m.copy(ctx, path, filepath.Join(to, entry.Name()), append(above, from)); err != nil {
			return err
		}
	}
	return nil
}

func unlessUnreadable(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}

// markRepository makes the copy of the Git repository that holds dir, if one does, an empty one.
// That is enough for Terragrunt's get_repo_root(), and keeps hooks from the real one.
func (m *mirror) markRepository(dir string) error {
	for dir = safefile.RealPath(dir); !exists(filepath.Join(dir, ".git")); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return nil
		}
	}
	git := filepath.Join(m.path(dir), ".git")
	return errors.Join(
		writeFile(filepath.Join(git, "HEAD"), []byte("ref: refs/heads/main\n")),
		os.MkdirAll(filepath.Join(git, "objects"), 0o700),
		os.MkdirAll(filepath.Join(git, "refs"), 0o700),
	)
}

// write gives every copy of a file new content, or with nil removes them.
func (m *mirror) write(original string, data []byte) (err error) {
	copies := m.copies[safefile.RealPath(original)]
	if len(copies) == 0 {
		copies = []string{m.path(original)}
	}
	for _, path := range copies {
		if data == nil {
			err = errors.Join(err, os.RemoveAll(path))
		} else {
			err = errors.Join(err, writeFile(path, data))
		}
	}
	return err
}

// copyFile makes a private copy, which can be run if the original can.
func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600|info.Mode()&0o100)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

// writeFile writes a private scratch file, and makes its folder.
func writeFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}
