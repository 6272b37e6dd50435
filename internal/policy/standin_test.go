package policy

import (
	"slices"
	"strings"
	"testing"
)

// In each of these, one policy hides from the plainest pods what happens to another.
func TestStandInsFindWhatNoWorkloadShows(t *testing.T) {
	openWeb := standard("shop/closed", denyIngress) + standard("shop/web", "podSelector: {matchLabels: {app: web}}, ingress: [{}]")
	for want, manifests := range map[string]string{
		"opened: any other node → any pod with app=web and held=yes in shop, on all ports": openWeb +
			calico("shop/hold", `order: 10, selector: "held == 'yes'", ingress: [{action: Deny}]`),
		"cut: any other node → any pod with app=db and debug=* in shop, on all ports": standard("shop/db", "podSelector: {matchLabels: {app: db}}") +
			calico("shop/debug", `selector: "has(debug)", ingress: [{action: Allow}]`),
		"cut: any other node → any pod with app=web and guarded=* in shop, on all ports": standard("shop/web", "podSelector: {matchLabels: {app: web}}, ingress: [{from: ["+block("0.0.0.0/0")+"]}]") +
			standard("shop/rest", "podSelector: {matchExpressions: [{key: guarded, operator: DoesNotExist}]}, ingress: [{}]"),
		"cut: any other node → any other pod in shop labelled env=prod, on all ports": standard("shop/closed", denyIngress) +
			calico("prod", `namespaceSelector: "env == 'prod'", ingress: [{action: Allow}]`),
		"cut: any pod with x=* and z=* in any other namespace, any pod with x=* and z=* in shop → any other pod in shop, on all ports": standard("shop/p", from(block(kubenetRange))) +
			standard("shop/q", from("{namespaceSelector: {}, podSelector: {matchExpressions: [{key: x, operator: DoesNotExist}]}}, "+
				"{namespaceSelector: {}, podSelector: {matchExpressions: [{key: z, operator: DoesNotExist}]}}")),
		"cut: any pod with app=guest in any other namespace, any pod with app=guest in shop → any other pod in shop, on all ports": standard("shop/p",
			from(block(kubenetRange)+", {namespaceSelector: {}, podSelector: {matchExpressions: [{key: app, operator: NotIn, values: [guest]}]}}")),
	} {
		if got := sentences(run(t, migration(t, calicoToCilium, nil), manifests).Flows); !slices.Contains(got, want) {
			t.Errorf("it lacks %q, and has:\n%s", want, strings.Join(got, "\n"))
		}
	}
}
