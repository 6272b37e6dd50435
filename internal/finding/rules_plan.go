package finding

// Codes that only a plan can have.
var (
	PlanUnreadable = define("plan-unreadable", Unchecked, Rule{
		Title:  "Part of a plan is missing or cannot be read",
		Reason: "The file was truncated or edited, or a Terragrunt unit failed. The missing part may contain a change to a cluster.",
		Remedy: "Plan again, and pass the JSON to akshift unmodified.",
		Source: planFormat,
	})
	PlanPartial = define("plan-partial", Warning, Rule{
		Title:  "A plan may cover only part of the code",
		Reason: "The verdict is valid only for applying this plan. Applying all of the code may change more.",
		Remedy: "Apply the saved plan, and nothing else.",
		Source: planFormat,
	})
	DependencyDeleted = define("dependency-deleted", Blocker, Rule{
		Title: "A plan deletes a resource that a cluster refers to",
		Reason: "The cluster still refers to the deleted resource, and loses its identity, key, IP address or DNS zone. " +
			"A recreated identity has none of the old one's role assignments.",
		Remedy: "First point the cluster at another resource, then delete this one in a later apply.",
		Source: planFormat,
	})
	EgressChanged = define("egress-changed", Blocker, Rule{
		Title:  "A plan changes the NAT gateway or the default route that a cluster uses for egress",
		Reason: "Open connections drop, and firewalls may not allow the new address. Without egress, nodes cannot join the cluster or pull images.",
		Remedy: "Check that the new egress path works and that firewalls allow it. Then pass --accept egress-changed.",
		Source: aksDocs + "egress-outboundtype",
	})
	PodRoutesDetached = define("pod-routes-detached", Blocker, Rule{
		Title:  "A subnet would lose the route table that contains kubenet's pod routes",
		Reason: "kubenet needs a route for each node. Without them, pods on different nodes cannot reach each other.",
		Remedy: "Keep the route table on the subnet until the cluster is on overlay.",
		Source: aksDocs + "configure-kubenet",
	})
)
