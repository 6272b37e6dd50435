package gitops

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/xslices"
)

// loadRevision reads paths from a revision, which it checks out with an index of its own, so
// that the user's repository is only read.
func loadRevision(ctx context.Context, paths []string, root, revision string, o Options) (*Repository, error) {
	if slices.Contains(paths, Stdin) {
		return nil, fmt.Errorf("there is no file or folder %s, and a Git revision cannot be used with standard input: "+
			"give --base a file with the earlier manifests", revision)
	}
	scratch, err := safefile.TempDir("akshift-base-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	o.mirror = mirror{filepath.Join(safefile.RealPath(scratch), "tree"), root}
	git := func(args ...string) (string, error) {
		cmd := exec.CommandContext(ctx, "git", slices.Concat([]string{"-C", root, "-c", "core.fsmonitor=false", "-c", "core.splitIndex=false"}, args)...)
		cmd.Env = append(os.Environ(), "GIT_INDEX_FILE="+filepath.Join(scratch, "index"), "GIT_LFS_SKIP_SMUDGE=1")
		output, err := cmd.Output()
		if failure, ran := errors.AsType[*exec.ExitError](err); ran {
			line, _, _ := bytes.Cut(bytes.TrimSpace(failure.Stderr), []byte("\n"))
			return "", errors.New(strings.TrimPrefix(string(line), "fatal: "))
		}
		return string(output), err
	}
	if _, err := git("read-tree", "--end-of-options", revision); err != nil {
		return nil, fmt.Errorf("the base %s is neither a folder nor a Git revision here (%w): check the name, and in a shallow clone fetch it first", revision, err)
	}
	var changes string
	if _, err = git("checkout-index", "--all", "--prefix="+filepath.ToSlash(o.mirror.copy)+"/"); err == nil {
		changes, err = git("diff-files", "--raw", "-z", "--ignore-submodules=untracked")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot check out %s: %w", revision, err)
	}
	if outside, found := xslices.Find(paths, func(path string) bool { return !safefile.Within(safefile.RealPath(path), root) }); found {
		return nil, fmt.Errorf("%s is not in the same repository as %s: verify it separately", outside, revision)
	}
	r, err := loadCopies(paths, o)
	if err != nil {
		return nil, fmt.Errorf("in %s, %w", revision, err)
	}
	for _, change := range changedSubmodule.FindAllStringSubmatch(changes, -1) {
		dir := filepath.Join(root, change[1])
		if slices.ContainsFunc(paths, func(path string) bool { return safefile.Within(dir, safefile.RealPath(path)) }) {
			r.addUnread(relative(safefile.RealPath("."), dir), "This Git submodule has changed, and akshift does not check out submodules.")
		}
	}
	return r, nil
}

// changedSubmodule matches one in the output of `git diff-files --raw -z`.
var changedSubmodule = lazyregexp.New(`:160000 [^\x00]*\x00([^\x00]*)`)
