package operator_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/operator"
	"github.com/akshift/akshift/internal/release"
)

// deletions has, for each route, the deletes that a release must send, in order. It sends
// none for an ASO object that has gone with its owners.
var deletions = map[string][]string{
	"aso": {
		"ManagedClustersAgentPool team/shop-system",
		"ManagedCluster team/shop",
		"ResourceGroup team/rg-shop",
	},
	"capz": {
		"Cluster team/shop",
		"MachinePool team/shop-system",
		"AzureASOManagedMachinePool team/shop-system",
		"AzureASOManagedCluster team/shop",
		"AzureASOManagedControlPlane team/shop",
	},
	"capz-legacy": {
		"ManagedClustersAgentPool team/shop-system",
		"VirtualNetwork team/vnet-shop",
		"ManagedCluster team/shop",
		"ResourceGroup team/rg-shop",
		"AzureManagedMachinePool team/shop-system",
		"MachinePool team/shop-system",
		"AzureManagedCluster team/shop",
		"AzureManagedControlPlane team/shop",
		"Cluster team/shop",
	},
}

// managedBy returns a server on which a route manages the cluster shop.
func managedBy(t *testing.T, from string) *server {
	t.Helper()
	s := newServer(t)
	s.manages(from, "team", "shop")
	return s
}

// This shows that the server can tell an unsafe release from a safe one.
func TestDeletingByHandDeletesInAzure(t *testing.T) {
	for from := range deletions {
		t.Run(from, func(t *testing.T) {
			t.Parallel()
			s := managedBy(t, from)
			for _, name := range deletions[from] {
				s.remove(s.objects[name])
			}
			s.reconcile()
			if !slices.Contains(s.azure, "DELETE ManagedClustersAgentPool team/shop-system") {
				t.Errorf("Azure got %q, want the pool deleted", s.azure)
			}
		})
	}
}

func TestReleaseDeletesInOrderAndSendsAzureNothing(t *testing.T) {
	for from := range deletions {
		t.Run(from, func(t *testing.T) {
			t.Parallel()
			s := managedBy(t, from)
			succeeds(t)(s.mustPlan(from).Run(t.Context()))
			expect(t, "deletes", s.sent("delete"), deletions[from]...)
			expect(t, "what is left", s.names(), "Namespace /team")
			expect(t, "requests to Azure", s.azure)
			expect(t, "findings of a second run", briefly(s.mustPlan(from).Findings), "info nothing-to-release: shop")
		})
	}
}

func TestTheProcedureDeletesWhatItPresented(t *testing.T) {
	for from := range deletions {
		t.Run(from, func(t *testing.T) {
			t.Parallel()
			s := newServer(t)
			objects := s.manages(from, "team", "shop")
			opts := release.Options{Cluster: shop(t), From: from, Plan: release.Operator(route(from)), Apply: true}
			result, err := release.Run(t.Context(), opts, release.Deps{
				OpenManagement: func() (*operator.ManagementCluster, error) { return s.manager(), nil },
				Present: func(plan release.Result) {
					expect(t, "presented", slices.Sorted(slices.Values(plan.Objects)), objects...)
				},
				Confirm: func(context.Context) error {
					if writes := s.writes(); len(writes) > 0 {
						t.Errorf("it sent %v before the answer", writes)
					}
					return nil
				},
			})
			succeeds(t)(result.Findings, err)
			if !result.Released {
				t.Error("the result does not say that it has let go")
			}
			expect(t, "what is left", s.names(), "Namespace /team")
			expect(t, "requests to Azure", s.azure)
		})
	}
}

func TestNothingIsDeletedBeforeEveryObjectReadsBackAsOnSkip(t *testing.T) {
	for from := range deletions {
		t.Run(from, func(t *testing.T) {
			t.Parallel()
			s := managedBy(t, from)
			unseen := maps.Clone(s.objects)
			succeeds(t)(s.mustPlan(from).Run(t.Context()))
			first := slices.IndexFunc(s.log, func(req request) bool { return req.verb == "delete" })
			for _, req := range s.log[:first] {
				if req.verb == "get" && req.reply.Annotation(policyKey) == "skip" {
					delete(unseen, req.target)
				}
			}
			for name, o := range unseen {
				if isASO(o) {
					t.Errorf("%s came before %s was read back as on skip", s.log[first], name)
				}
			}
		})
	}
}

func TestReleaseLeavesOtherClustersAlone(t *testing.T) {
	for from := range deletions {
		t.Run(from, func(t *testing.T) {
			t.Parallel()
			s := managedBy(t, from)
			others := slices.Concat(s.manages("aso", "team", "shop2"), s.manages("capz", "team", "sho"), s.manages("capz-legacy", "team", "blog"))
			// These have the very names of ours, and stand for a cluster in another group.
			others = append(others, s.manages("aso", "other", "shop")...)
			s.edit("ResourceGroup other/rg-shop", `{"spec": {"azureName": "rg-other"}}`)
			s.reconcile()
			before := maps.Clone(s.objects)

			succeeds(t)(s.mustPlan(from).Run(t.Context()))
			expect(t, "deletes", s.sent("delete"), deletions[from]...)
			for _, name := range others {
				if !s.objects[name].Equal(before[name].Value) {
					t.Errorf("%s went from %s to %s", name, before[name], s.objects[name])
				}
			}
		})
	}
}

func TestNothingIsDeletedWhileAPolicyIsPutBack(t *testing.T) {
	const cluster = "ManagedCluster team/shop"
	for _, policy := range []string{"manage", "Skip", ""} { // ASO takes each of them for manage.
		for from := range deletions {
			t.Run(from, func(t *testing.T) {
				t.Parallel()
				s := managedBy(t, from)
				r := s.mustPlan(from)
				s.capzDown = from == "capz" // It would put skip back in its turn.
				s.intercept = func(request) int {
					s.edit(cluster, annotation(policyKey, policy))
					return 0
				}
				left, err := r.Run(t.Context())
				if err != nil {
					t.Fatal(err)
				}
				expect(t, "findings with "+policy, briefly(left), "unchecked not-ready: "+cluster)
				expect(t, "deletes with "+policy, s.sent("delete"))
			})
		}
	}
}

// The change comes after the last read, so only the delete's precondition can see it.
func TestChangeAtTheMomentOfDeletion(t *testing.T) {
	const cluster = "ManagedCluster team/shop"
	for name, tc := range map[string]struct {
		patch   func(n int) string
		changes int
		failure string
	}{
		"to the policy": {func(int) string { return annotation(policyKey, "manage") }, 1, `something has set its reconcile policy back to "manage"`},
		"to a note":     {func(n int) string { return annotation("note", fmt.Sprint(n)) }, 3, ""},
		"without end":   {func(n int) string { return annotation("note", fmt.Sprint(n)) }, 1000, "Conflict"},
	} {
		t.Run(name, func(t *testing.T) {
			s := managedBy(t, "aso")
			n := 0
			s.intercept = func(req request) int {
				if req.String() == "delete "+cluster && n < tc.changes {
					n++
					s.edit(cluster, tc.patch(n))
				}
				return 0
			}
			_, err := s.mustPlan("aso").Run(t.Context())
			if (err == nil) != (tc.failure == "") || !strings.Contains(fmt.Sprint(err), tc.failure) {
				t.Errorf("the error is %v, want %q", err, tc.failure)
			}
			if kept := s.objects[cluster].Exists(); kept != (tc.failure != "") {
				t.Errorf("kept is %t after the error %v", kept, err)
			}
			expect(t, "requests to Azure", slices.DeleteFunc(s.azure, func(sent string) bool { return strings.HasPrefix(sent, "PUT") }))
		})
	}
}

func TestInterruptionAfterAConflictIsReportedAsSuch(t *testing.T) {
	s := managedBy(t, "aso")
	r := s.mustPlan("aso")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	s.intercept = func(req request) int {
		if len(s.sent("delete")) > 0 {
			interrupt()
		} else if req.verb == "delete" {
			return http.StatusConflict
		}
		return 0
	}
	if _, err := r.Run(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v, want the interruption", err)
	}
}

func TestEmbeddedCopiesAreNotOverwrittenFromAStaleRead(t *testing.T) {
	const controlPlane = "AzureASOManagedControlPlane team/shop"
	s := managedBy(t, "capz")
	var last string
	s.intercept = func(req request) int {
		switch embedded := s.objects[controlPlane].Get("spec.resources.0"); {
		case req.String() == "patch "+controlPlane && !embedded.Get("spec").Has("dnsPrefix"):
			s.edit(controlPlane, fmt.Sprintf(`{"spec": {"resources": [%s]}}`, embedded.Merge(jsondoc.MustParse(`{"spec": {"dnsPrefix": "new"}}`))))
		case req.String() == "delete "+controlPlane:
			last = embedded.Get("spec.dnsPrefix").Text() + " on " + embedded.Get("metadata.annotations").Field(policyKey).Text()
		}
		return 0
	}
	succeeds(t)(s.mustPlan("capz").Run(t.Context()))
	if last != "new on skip" {
		t.Errorf("the embedded cluster ended as %q, want the other writer's prefix, and skip", last)
	}
}

func TestInterruptedReleaseIsFinishedByRunningAgain(t *testing.T) {
	for from := range deletions {
		t.Run(from, func(t *testing.T) {
			t.Parallel()
			s := managedBy(t, from)
			start, r := maps.Clone(s.objects), s.mustPlan(from)
			s.log = nil
			succeeds(t)(r.Run(t.Context()))
			for n, fatal := range s.log {
				s.objects, s.log, s.intercept, r.Client = maps.Clone(start), nil, s.failAt(n), s.client()
				if _, err := r.Run(t.Context()); err == nil || len(s.log) != n+1 {
					t.Fatalf("after request %d, %s, failed, it sent %v and returned %v", n, fatal, s.log[n+1:], err)
				}
				// A failed read leaves what the next write's failure would, or what the whole run does.
				if !fatal.writes() {
					continue
				}
				s.intercept = nil
				succeeds(t)(s.mustPlan(from).Run(t.Context()))
				if group := s.objects["ResourceGroup team/rg-shop"]; from == "aso" && group.Annotation(policyKey) == "skip" {
					delete(s.objects, nameOf(group)) // It manages nothing, and may outlive the cluster's object.
				}
				expect(t, fmt.Sprintf("what is left after request %d, %s, failed", n, fatal), s.names(), "Namespace /team")
				expect(t, "requests to Azure", s.azure)
			}
		})
	}
}

func TestReleaseGivesUpAtTheTimeLimit(t *testing.T) {
	for name, tc := range map[string]struct {
		from          string
		stall         func(*server)
		left, deletes []string
	}{
		"ASO keeps its finalizers": {
			from:    "aso",
			stall:   func(s *server) { s.asoDown = true },
			left:    deletions["aso"],
			deletes: deletions["aso"],
		},
		"Cluster API keeps its finalizer": {
			from: "capz",
			stall: func(s *server) {
				s.edit("Cluster team/shop", `{"metadata": {"finalizers": ["cluster.cluster.x-k8s.io"]}}`)
			},
			left:    []string{"Cluster team/shop"},
			deletes: []string{"Cluster team/shop"},
		},
		"CAPZ does not pause": {
			from:  "capz-legacy",
			stall: func(s *server) { s.capzDown = true },
			left:  []string{"AzureManagedMachinePool team/shop-system", "AzureManagedControlPlane team/shop"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := managedBy(t, tc.from)
			tc.stall(s)
			r := s.mustPlan(tc.from)
			r.Timeout = 10 * time.Millisecond
			left, err := r.Run(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			var want []string
			for _, name := range tc.left {
				want = append(want, "unchecked not-ready: "+name)
			}
			expect(t, "findings", briefly(left), want...)
			expect(t, "deletes", s.sent("delete"), tc.deletes...)
		})
	}
}

func TestReleaseWaitsForASlowController(t *testing.T) {
	s := managedBy(t, "capz-legacy")
	r := s.mustPlan("capz-legacy")
	r.Timeout, s.capzDown, s.log = time.Minute, true, nil
	s.intercept = func(request) int {
		if len(s.log) == 20 {
			expect(t, "patches before CAPZ has paused", s.sent("patch"), "Cluster team/shop")
			s.capzDown = false
			s.reconcile()
		}
		return 0
	}
	succeeds(t)(r.Run(t.Context()))
	expect(t, "what is left", s.names(), "Namespace /team")
}
