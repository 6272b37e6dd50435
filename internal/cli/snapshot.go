package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/fleet"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/snapshot"
	"github.com/akshift/akshift/internal/ui"
)

type snapshotCommand struct {
	command
	source    selection
	file, dir string
	force     bool
	inside    bool
	kube      kubeFlags
}

func newSnapshot(a *app) *cobra.Command {
	o := &snapshotCommand{command: command{app: a}}
	o.cmd = &cobra.Command{
		Use:   "snapshot CLUSTER...",
		Short: "Save a cluster's configuration to a JSON file, so that other commands can run offline",
		Long: `Save a cluster as one JSON file, with its node pools, child resources, locks,
networks and other related resources. Every read-only command accepts that file
in place of the cluster, and then needs no login and no network.

Secrets are redacted. Check the file before you share it: akshift can miss a
secret in a tag, or in a setting whose name does not suggest one.

The Reader role is enough. If a part cannot be read, the snapshot records that,
and the permission that the read needs.`,
		Example: `  akshift snapshot rg-payments-prod/payments-prod --file payments.json

  # From the Azure CLI's output, which has no related resources
  az aks show -g rg-payments-prod -n payments-prod | akshift snapshot - > payments.json

  akshift snapshot --tag environment=prod --dir snapshots`,
		RunE: a.runs(o.run),
	}
	o.cmd.Flags().StringVar(&o.file, "file", "", "write to this `FILE`, not to standard output")
	o.cmd.Flags().StringVar(&o.dir, "dir", "", "write a file for each cluster into this `FOLDER`")
	o.cmd.Flags().BoolVar(&o.force, "force", false, "overwrite a file that is not a snapshot of this cluster")
	o.cmd.Flags().BoolVar(&o.inside, "inside", false, "also save the data from inside Kubernetes that migrate and policy check")
	o.kube.declareInside(o.cmd)
	o.output.declare(o.cmd)
	o.source.declare(a, o.cmd)
	o.source.config.Surroundings = true
	return o.cmd
}

// snapshotResult is the JSON of a snapshot that went to a file.
type snapshotResult struct {
	Cluster  aks.ID       `json:"cluster"`
	File     string       `json:"file"`
	Findings finding.List `json:"findings"`
}

func (o *snapshotCommand) run(ctx context.Context, args []string) error {
	many := o.source.many(args)
	if err := cmp.Or(o.source.check(args), only(o.cmd, !many, "one cluster", "file", "context")); err != nil {
		return err
	}
	if many || o.dir != "" {
		return o.saveEach(ctx, args)
	}
	c, err := o.source.cluster(ctx, args[0])
	if err != nil {
		return err
	}
	findings, err := o.save(ctx, &o.source.source, c, cmp.Or(o.file, stdin))
	switch {
	case err != nil:
		return err
	case o.file == "" || o.file == stdin:
		o.Err.Findings(findings)
		return nil
	}
	o.Err.Done("saved %s and %s to %s", c.Name(), ui.Count(len(c.Related), "related resource"), o.file)
	return o.report(snapshotResult{c.ID(), o.file, findings}, func() { o.Out.Findings(findings) }, nil)
}

func (o *snapshotCommand) saveEach(ctx context.Context, args []string) error {
	clusters, gaps, err := o.source.toWrite(ctx, args, o.dir)
	if err != nil {
		return err
	}
	items, err := o.source.writeEach(ctx, clusters, o.dir, ".json", func(c fleet.Selected, path string) batchItem {
		if err := os.MkdirAll(o.dir, 0o755); err != nil {
			return newBatchItem(c.ID(), path, nil, err)
		}
		found, err := o.save(ctx, new(o.source.sourceOf(c)), c.Cluster, path)
		return newBatchItem(c.ID(), path, found, err)
	})
	if err != nil {
		return err
	}
	return batch{Clusters: items, Unread: gaps}.report(o.app, o.output, func() {})
}

// save writes a snapshot to a file or to standard output, and returns what it lacks.
func (o *snapshotCommand) save(ctx context.Context, from *source, c *aks.Cluster, path string) (finding.List, error) {
	if o.inside {
		o.kube.lookInside(ctx, from, c)
	}
	data, err := snapshot.Marshal(c)
	switch {
	case err != nil:
	case path == stdin:
		_, err = o.Out.Write(data)
	case !o.force && !mayReplace(path, c.ID()):
		err = fmt.Errorf("%s exists, and is not a snapshot of %s: choose another file, or pass --force", path, c.Name())
	default:
		err = safefile.Write(path, data, 0o644)
	}
	return snapshot.Unread(c), err
}

// mayReplace reports whether path is free, or holds an earlier snapshot of this cluster.
func mayReplace(path string, id aks.ID) bool {
	if info, err := os.Stat(path); err != nil || info.Size() == 0 || info.IsDir() {
		return true // If it cannot be written either, the write will say why.
	}
	old, _ := os.ReadFile(path) // What cannot be read is no snapshot.
	clusters, err := snapshot.Read(path, bytes.NewReader(old))
	return err == nil && len(clusters) == 1 && clusters[0].ID().Equal(id) && bytes.Contains(old, []byte(`"akshiftSnapshot"`))
}
