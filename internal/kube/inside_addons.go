package kube

import (
	"context"
	"net/netip"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/lazyregexp"
)

// These readers ask about the add-ons that a change of network affects.

func (c *Client) readControllers(ctx context.Context, inside *aks.Inside) error {
	deployments, err := c.List(ctx, Deployment, "")
	for _, deployment := range deployments {
		for _, image := range deployment.Images() {
			name, tag := SplitImage(image)
			kind := aks.ControllerKind(name)
			// Other ingress controllers have an image of this name too.
			known := kind == aks.ALB || kind == aks.Autoscaler || kind == aks.AGIC && strings.Contains(image, "azure-application-gateway/")
			if known && deployment.Get("spec.replicas").Int() > 0 {
				inside.Controllers = append(inside.Controllers, aks.Controller{Kind: kind, Name: deployment.Key(), Version: tag})
			}
		}
	}
	return err
}

func (c *Client) readAgents(ctx context.Context, inside *aks.Inside) error {
	daemonSets, err := c.List(ctx, DaemonSet, "")
	for _, daemonSet := range daemonSets {
		if daemonSet.Name() == string(aks.CalicoNode) {
			inside.Agents = append(inside.Agents, aks.Controller{Kind: aks.CalicoNode, Name: daemonSet.Key()})
		}
		for _, image := range daemonSet.Images() {
			name, tag := SplitImage(image)
			if kind := aks.ControllerKind(name); slices.Contains([]aks.ControllerKind{aks.NodeLocalDNS, aks.Ztunnel, aks.PodIdentity}, kind) {
				inside.Agents = append(inside.Agents, aks.Controller{Kind: kind, Name: daemonSet.Key(), Version: tag})
			}
		}
	}
	return err
}

// microsoftRegistry matches the name of Microsoft's registry in each cloud.
var microsoftRegistry = lazyregexp.New(`^mcr\.(microsoft\.[a-z.]+|azure\.cn|azk8s\.cn)$`)

// readMirrors looks at pods, since a webhook that rewrites their images leaves their templates alone.
func (c *Client) readMirrors(ctx context.Context, inside *aks.Inside) error {
	pods, err := c.List(ctx, Pod, systemNamespace)
	mirrors := sets.New[string]()
	for _, pod := range pods {
		for _, image := range pod.Get("spec.containers").Pluck("image") {
			if registry, _, _ := strings.Cut(image, "/"); pod.Label("kubernetes.azure.com/managedby") == "aks" && !microsoftRegistry.MatchString(registry) {
				mirrors.Insert(registry)
			}
		}
	}
	inside.Mirrors = sets.List(mirrors)
	return err
}

// forward matches the arguments of that directive in a Corefile.
var forward = lazyregexp.New(`(?m)^[^#\n]*?\bforward[ \t]([^#{}\n]*)`)

func (c *Client) readForwarders(ctx context.Context, inside *aks.Inside) error {
	config, err := c.Get(ctx, ConfigMap.In(systemNamespace, "coredns-custom"))
	forwarders := sets.New[string]()
	for _, corefile := range config.Get("data").Fields() {
		for _, directive := range forward.FindAllStringSubmatch(corefile.Text(), -1) {
			for argument := range strings.FieldsSeq(directive[1]) {
				host, _, _ := strings.Cut(path.Base(argument), ":") // As in tls://192.0.2.1:853.
				if _, err := netip.ParseAddr(host); err == nil {
					forwarders.Insert(host)
				}
			}
		}
	}
	inside.Forwarders = sets.List(forwarders)
	return err
}

// SplitImage returns the last part of an image's name, and its tag.
func SplitImage(image string) (name, tag string) {
	image, _, _ = strings.Cut(image, "@")
	name, tag, _ = strings.Cut(path.Base(image), ":")
	return name, tag
}
