package aks

import "github.com/akshift/akshift/internal/jsondoc"

// Inventory is a cluster's network policies, and what they can select. Its JSON is part of the
// snapshot format.
type Inventory struct {
	// Objects are policies, namespaces, Services and the like, with only the fields that bear on flows.
	Objects   []jsondoc.Value `json:"objects,omitempty"`
	Workloads []Workload      `json:"workloads,omitempty"`
	// Unread holds the reason for each kind that could not be listed.
	Unread []string `json:"unread,omitempty"`
}

// Workload is pods that have one controller, and are alike to a policy.
type Workload struct {
	Kind           string            `json:"kind"`
	Namespace      string            `json:"namespace"`
	Name           string            `json:"name"`
	Labels         map[string]string `json:"labels,omitempty"`
	ServiceAccount string            `json:"serviceAccount,omitempty"`
	HostNetwork    bool              `json:"hostNetwork,omitempty"`
	Ports          []NamedPort       `json:"ports,omitempty"`
	// Addresses are those of the pods that run.
	Addresses []string `json:"addresses,omitempty"`
}

// NamedPort is a container's port that has a name.
type NamedPort struct {
	Name     string `json:"name"`
	Protocol string `json:"protocol"`
	Number   int    `json:"number"`
}
