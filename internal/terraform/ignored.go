package terraform

import (
	"context"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/safefile"
)

const gitTimeout = 10 * time.Second

// ignoredByGit warns of each file that a commit would leave out. Without Git, or outside a
// repository, there is no such commit.
func ignoredByGit(paths []string) (found finding.List) {
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	for _, path := range paths {
		dir, name := filepath.Split(safefile.RealPath(path))
		if exec.CommandContext(ctx, "git", "-C", dir, "-c", "core.fsmonitor=false", "check-ignore", "--quiet", "--", name).Run() == nil {
			found.Add(finding.New(finding.FileIgnored, path, "The edit changes this file, but a pull request would not include the change."))
		}
	}
	return found
}
