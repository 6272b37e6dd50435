// Package statedir keeps private files about clusters, outside any repository: journals,
// backups of Terraform state, and locks.
package statedir

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/safefile"
)

// Dir is the user's state directory. It is empty for a user with no home.
type Dir string

// Find returns the directory that an environment names.
func Find(getenv func(string) string) Dir {
	if dir := getenv("AKSHIFT_STATE_DIR"); dir != "" {
		return Dir(dir)
	}
	if dir := cmp.Or(getenv("XDG_STATE_HOME"), getenv("LOCALAPPDATA")); dir != "" {
		return Dir(filepath.Join(dir, "akshift"))
	}
	if home := getenv("HOME"); home != "" {
		return Dir(filepath.Join(home, ".local", "state", "akshift"))
	}
	return ""
}

// Path returns that of one of a cluster's files.
func (d Dir) Path(cluster aks.ID, suffix string) string {
	return filepath.Join(string(d), cluster.Slug()+suffix)
}

// Lock keeps other runs on this machine away from a cluster, until unlock is called or the
// process ends. It comes before any write to the directory.
func (d Dir) Lock(cluster aks.ID) (unlock func(), _ error) {
	if d == "" {
		return nil, errors.New("there is no home directory to keep the journal in: set AKSHIFT_STATE_DIR")
	}
	if err := os.MkdirAll(filepath.Clean(string(d)), 0o700); err != nil {
		return nil, fmt.Errorf("%w: set AKSHIFT_STATE_DIR to a folder that akshift may write to", err)
	}
	lock := flock.New(d.Path(cluster, ".lock"))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("locking the journal: %w", err)
	case !locked:
		return nil, fmt.Errorf("another akshift process is working on this cluster, and holds the lock %s: wait for it to finish, or stop it", lock.Path())
	}
	return func() { _ = lock.Unlock() }, nil
}

// BackUp stores a copy of Terraform state, for the user's eyes only, and returns its path.
func (d Dir) BackUp(cluster aks.ID, state []byte) (string, error) {
	path := d.Path(cluster, time.Now().UTC().Format(".20060102T150405.000Z")+".tfstate")
	return path, safefile.Write(path, state, 0o600)
}
