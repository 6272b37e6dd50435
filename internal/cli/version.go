package cli

import (
	"cmp"
	"context"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/akshift/akshift/internal/ui"
)

// releaseVersion is set by the linker in a release.
var releaseVersion string

// version returns that of the release, or else what Go recorded of the source.
func version() string {
	var recorded string
	if info, ok := debug.ReadBuildInfo(); ok {
		recorded = info.Main.Version
	}
	return cmp.Or(releaseVersion, recorded, "(devel)")
}

func newVersion(a *app) *cobra.Command {
	o := &command{app: a}
	o.cmd = &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Long:    "Print the version of akshift, and the platform and Go version of this build.",
		Example: "  akshift version -o json",
		Args:    takes(0, 0, "no arguments"),
		RunE: a.runs(func(context.Context, []string) error {
			build := struct {
				Version  string `json:"version"`
				Platform string `json:"platform"`
				Go       string `json:"go"`
			}{version(), runtime.GOOS + "/" + runtime.GOARCH, runtime.Version()}
			view := func() { a.Out.Line(ui.Plain, "akshift %s (%s, %s)", build.Version, build.Platform, build.Go) }
			return o.report(build, view, nil)
		}),
	}
	o.output.declare(o.cmd)
	return o.cmd
}
