package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/operator"
	"github.com/akshift/akshift/internal/ui"
)

// kubeFlags choose a Kubernetes API server, as kubectl's do.
type kubeFlags struct {
	kube.Config
	management string
}

func (k *kubeFlags) declare(cmd *cobra.Command, contextUsage string) {
	cmd.Flags().StringVar(&k.Kubeconfig, "kubeconfig", "", "the kubeconfig `FILE`, by default the one that kubectl uses")
	cmd.Flags().StringVar(&k.Context, "context", "", "the kubeconfig `CONTEXT` of "+contextUsage)
}

// declareInside declares the flags for looking inside an AKS cluster.
func (k *kubeFlags) declareInside(cmd *cobra.Command) {
	k.declare(cmd, "the cluster, by default a context that points to it, or else credentials from Azure")
	cmd.Flags().StringVar(&k.management, "management-context", "", "the kubeconfig `CONTEXT` of the management cluster, if Azure Service Operator runs in another cluster")
}

// given reports whether the user has pointed at Kubernetes.
func (k kubeFlags) given() bool { return k.Kubeconfig+k.Context+k.management != "" }

// into connects to an AKS cluster itself. It asks Azure for credentials only if
// the cluster was read from there.
func (k kubeFlags) into(ctx context.Context, s *source, c *aks.Cluster) (*kube.Client, error) {
	k.Getenv, k.Warn = s.app.getenv, s.app.Err.Warn
	if s.client == nil {
		return kube.ConnectTo(ctx, c, k.Config, nil)
	}
	return kube.ConnectTo(ctx, c, k.Config, s.client)
}

// reaches reports whether there is any way to the API server of a cluster from a source.
func (k kubeFlags) reaches(s *source) bool { return s.client != nil || k.given() }

// inspector returns a [kubeFlags.lookInside] that does nothing unless there is a way in.
func (k kubeFlags) inspector(s *source) func(context.Context, *aks.Cluster) *kube.Client {
	return func(ctx context.Context, c *aks.Cluster) *kube.Client {
		if !k.reaches(s) {
			return nil
		}
		return k.lookInside(ctx, s, c)
	}
}

// lookInside sets what the cluster's API server says, or why it did not. It
// returns the client, or nil.
func (k kubeFlags) lookInside(ctx context.Context, s *source, c *aks.Cluster) *kube.Client {
	client, err := k.into(ctx, s, c)
	if err != nil {
		c.Inside = new(aks.Inside)
		kube.MarkUnread(c.Inside, err)
		kube.MarkUnread(c.Inside, err, aks.TopicManagers)
	} else {
		c.Inside = client.Inside(ctx)
		c.Inside.Kubectl = client.Kubectl()
		noteClaims(ctx, client, c)
	}
	if k.management != "" {
		manager, err := k.intoManagement(s.app)
		kube.MarkUnread(c.Inside, err, aks.TopicManagers)
		if err == nil {
			noteClaims(ctx, manager, c)
		}
	}
	return client
}

// intoManagement connects to the --management-context.
func (k kubeFlags) intoManagement(a *app) (*kube.Client, error) {
	return kube.Connect(kube.Config{Kubeconfig: k.Kubeconfig, Context: k.management, Getenv: a.getenv})
}

// operatorOf returns the function that connects to where the operator of a cluster from a source
// runs: the --management-context, or else the cluster itself.
func (k kubeFlags) operatorOf(s *source) func(context.Context, *aks.Cluster) (*kube.Client, error) {
	return func(ctx context.Context, c *aks.Cluster) (*kube.Client, error) {
		switch {
		case k.management != "":
			return k.intoManagement(s.app)
		case k.reaches(s):
			return k.into(ctx, s, c)
		}
		return nil, errors.New("no --management-context was given")
	}
}

// noteClaims adds the objects by which an operator on a server claims a cluster.
func noteClaims(ctx context.Context, server *kube.Client, c *aks.Cluster) {
	claims, err := operator.Claims(ctx, server, c.ID())
	c.Inside.AddClaims(claims...)
	kube.MarkUnread(c.Inside, err, aks.TopicManagers)
}

// opener returns the function that connects to a management cluster.
func (k kubeFlags) opener(a *app, progress ui.Progress, p pace) func() (*operator.ManagementCluster, error) {
	return func() (*operator.ManagementCluster, error) {
		k.Getenv = a.getenv
		client, err := kube.Connect(k.Config)
		return &operator.ManagementCluster{Client: client, Progress: progress, Pace: p.Pace}, err
	}
}
