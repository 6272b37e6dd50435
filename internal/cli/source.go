package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/azure"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/snapshot"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// stdin is the argument that stands for standard input.
const stdin = "-"

// source reads the CLUSTER of a command line, from a file or from Azure.
type source struct {
	app           *app
	pick          string
	subscriptions []string
	config        azure.Config
	client        *azure.Client
}

func (s *source) declare(a *app, cmd *cobra.Command) {
	s.app = a
	flags := cmd.Flags()
	flags.StringVar(&s.pick, "cluster", "", "choose the cluster with this `NAME`, or GROUP/NAME, from a file that has several")
	flags.StringSliceVar(&s.subscriptions, "subscription", nil, "the subscription `ID` to look in")
	flags.StringVar(&s.config.APIVersion, "api-version", azure.DefaultAPIVersion, "the `VERSION` of the AKS API")
	oneOf(cmd, &s.config.Auth, "auth", "the `METHOD` of logging in to Azure, by default the first one that is configured", azure.AuthMethods...)
}

// subscription returns the one that the user named, or "".
func (s *source) subscription() string { return cmp.Or(s.subscriptions...) }

// azure logs in, the first time that it is called.
func (s *source) azure(ctx context.Context) (_ *azure.Client, err error) {
	if s.client == nil {
		s.config.Getenv, s.config.Subscription = s.app.getenv, s.subscription()
		if s.app.debug {
			s.config.Debug = s.app.Err
		}
		s.client, err = azure.New(ctx, s.config)
	}
	return s.client, err
}

// cluster reads the one cluster that ref names.
func (s *source) cluster(ctx context.Context, ref string) (*aks.Cluster, error) {
	if isFile(ref) {
		set := snapshot.Set{Picked: s.pick != ""}
		clusters, err := s.file(&set, ref)
		if err == nil {
			_, err = set.Members(s.app.Err)
		}
		if err != nil {
			return nil, err
		}
		return s.choose(clusters, ref)
	}
	if s.pick != "" {
		return nil, errNothingToPick(ref)
	}
	if len(s.subscriptions) > 1 && !strings.Contains(strings.ToLower(ref), "subscriptions/") {
		return nil, usagef("a cluster name can be looked up in only one subscription: pass one --subscription, or use --match to search several")
	}
	client, err := s.azure(ctx)
	var id aks.ID
	if err == nil {
		id, err = client.Resolve(ctx, ref)
	}
	switch {
	case err != nil && safefile.IsFolder(ref): // Only now, since code is often in a folder named for its cluster.
		return nil, fmt.Errorf("%w\nIt was also looked for in Azure: %w", errFolder(ref), err)
	case err != nil && client == nil:
		return nil, fmt.Errorf("there is no file %s, so it was looked for in Azure: %w", ref, err)
	case err != nil:
		return nil, err
	}
	s.app.Err.Acting("reading %s from Azure", id.Name())
	return client.Cluster(ctx, id)
}

// isFile reports whether ref is a file, or can only have been meant as one.
func isFile(ref string) bool {
	if info, err := os.Stat(ref); err == nil && !info.IsDir() || ref == stdin {
		return true
	}
	// The name of a cluster holds no dot.
	return strings.Contains(filepath.Base(ref), ".") || strings.HasPrefix(ref, ".")
}

func errFolder(path string) error {
	return fmt.Errorf("%s is a folder, not a cluster: give a file, or several as in %s", path, filepath.Join(path, "*.json"))
}

func errNothingToPick(ref string) error {
	return usagef("--cluster chooses a cluster from a file, and there is no file %s", ref)
}

// file returns the clusters of a file, and leaves it to set to check that no page is missing.
func (s *source) file(set *snapshot.Set, path string) (clusters []*aks.Cluster, err error) {
	err = s.open(path, func(name string, r io.Reader, warners ...snapshot.Warner) (err error) {
		clusters, err = set.Parse(name, r, warners...)
		return err
	})
	return clusters, err
}

// open calls read with a file, or with standard input.
func (s *source) open(path string, read func(name string, r io.Reader, warners ...snapshot.Warner) error) error {
	if path == stdin {
		return read("standard input", s.app.In, s.app.Err)
	}
	if safefile.IsFolder(path) {
		return errFolder(path)
	}
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no file %s: check the path, or make one with `akshift snapshot CLUSTER --file %[1]s`", path)
	}
	if err != nil {
		return err
	}
	defer f.Close()
	return read(path, f, s.app.Err)
}

// picks reports whether --cluster names c, or is not given.
func (s *source) picks(c *aks.Cluster) bool {
	return s.pick == "" || strings.HasSuffix(strings.ToLower("/"+c.ID().Short()), strings.ToLower("/"+s.pick)) || c.ID().Equal(aks.ID(s.pick))
}

// choose returns the one cluster of a file that --cluster names, or its only one.
func (s *source) choose(clusters []*aks.Cluster, file string) (*aks.Cluster, error) {
	matches := xslices.Filter(clusters, s.picks)
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) == 0:
		return nil, fmt.Errorf("there is no cluster named %s in %s: choose from %s", s.pick, file, someNames(clusters))
	}
	return nil, fmt.Errorf("%s contains %d clusters: pass --cluster with a resource ID or one of %s", file, len(matches), someNames(matches))
}

func someNames(clusters []*aks.Cluster) string {
	return ui.Some(xslices.Map(clusters, func(c *aks.Cluster) string { return c.ID().Short() }), 10, ", and %d more")
}

// current is like cluster. If live is set, a file only names the cluster, which is
// then read from Azure.
func (s *source) current(ctx context.Context, ref string, live bool) (*aks.Cluster, error) {
	c, err := s.cluster(ctx, ref)
	if err != nil || !live || !isFile(ref) {
		return c, err
	}
	return s.again(ctx, c)
}

// again reads from Azure a cluster that came from a file.
func (s *source) again(ctx context.Context, c *aks.Cluster) (*aks.Cluster, error) {
	s.app.Err.Acting("reading %s from Azure", c.Name())
	client, err := s.azure(ctx)
	if err != nil {
		return nil, err
	}
	return client.Cluster(ctx, c.ID())
}
