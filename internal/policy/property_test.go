package policy

import (
	"fmt"
	"iter"
	"net/netip"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/xslices"
)

// sample is one flow between two endpoints, with the addresses that they have before and after.
type sample struct {
	from, to [2]end
	port     ports
}

func (s sample) under(e *engine) bool { return e.allows(s.from[e.when], s.to[e.when], s.port) }

func (s sample) describe(w *world) string {
	name := func(e [2]end) string {
		if e[0].endpoint < firstPod {
			return fmt.Sprint("place ", e[0].endpoint, " at ", e[0].at)
		}
		return fmt.Sprint(w.endpoints[e[0].endpoint].name, " at ", e[0].at, ", then ", e[1].at)
	}
	return fmt.Sprintf("%s → %s on %s", name(s.from), name(s.to), s.port)
}

// samples yields flows between all workloads and places. Each pod has one pair of addresses, which the seed chooses.
func (w *world) samples(seed int) iter.Seq[sample] {
	var ends [][2]end
	for i := range uint(len(w.endpoints)) {
		in := func(when phase) []netip.Addr {
			return xslices.Filter(xslices.Map(slices.Concat(sampleAddresses, sampleOutside), netip.MustParseAddr), w.rangeOf(min(i, firstPod), when).Contains)
		}
		switch was, will := in(before), in(after); {
		case i < firstPod:
			ends = append(ends, xslices.Map(was, func(at netip.Addr) [2]end { return [2]end{{i, at}, {i, at}} })...)
		case !w.endpoints[i].standIn:
			n := seed>>i + int(i)
			next := map[bool]netip.Addr{true: was[n%len(was)], false: will[n/2%len(will)]}[slices.Equal(was, will)]
			ends = append(ends, [2]end{{i, was[n%len(was)]}, {i, next}})
		}
	}
	return func(yield func(sample) bool) {
		for _, from := range ends {
			for _, to := range ends {
				possible := w.portsOf(from[0].endpoint, ingress).intersect(w.portsOf(to[0].endpoint, egress))
				for _, port := range append(xslices.Map(samplePorts, tcp.port), udp.port(53), udp.port(80)) {
					if max(from[0].endpoint, to[0].endpoint) >= firstPod && possible.overlaps(port) && !yield(sample{from, to, port}) {
						return
					}
				}
			}
		}
	}
}

// reachedThroughAService reports whether the flow is from beyond the pods to a port that NPM opens to all.
func (s sample) reachedThroughAService(w *world) bool {
	return w.engines[before] == aks.NPM && s.from[0].endpoint < firstPod && slices.ContainsFunc(w.services, func(svc *service) bool {
		pod := w.endpoints[s.to[0].endpoint]
		return svc.backends.matches(pod.labels) && pod.portsOn(svc.targets(0)).overlaps(s.port)
	})
}

func randomMigrations(tb testing.TB) (all []Migration) {
	tb.Helper()
	for _, way := range [][2]aks.Network{calicoToCilium, calicoToCilium, npmToCilium, subnetToOverlay, subnetToCilium, npmToOverlay, npmToCalico} {
		for _, edits := range []testenv.Edits{nil, nil, withLocalDNS, onOldVersion} {
			all = append(all, migration(tb, way, edits))
		}
	}
	return all
}

func (g generator) cluster(m Migration) string {
	text := g.namespaces() + g.pods(0, true) + g.standardPolicies(3) + g.services()
	if m.From.Engine == aks.Calico {
		text += g.calicoPolicies()
	}
	return text
}

// covers reports whether a difference has a flow.
func (d *difference) covers(s sample) bool {
	subject, peer := s.from[0], s.to[d.change.allowedIn()]
	if d.rule.direction == ingress {
		subject, peer = s.to[0], s.from[d.change.allowedIn()]
	}
	return d.service == nil && d.ports.overlaps(s.port) && slices.Contains(d.subjects, subject.endpoint) &&
		slices.ContainsFunc(peer.halves(), func(half uint) bool { return slices.Contains(d.peers, half) }) &&
		(d.addresses.Empty() || d.addresses.Contains(peer.at))
}

func TestGroupingLosesAndInventsNoFlow(t *testing.T) {
	migrations := randomMigrations(t)
	testenv.Property(t, func(t *rapid.T) {
		g := generator{t}
		m := migrations[g.upTo(len(migrations)-1)]
		text := g.cluster(m)
		a := analysed(t, m, text)
		will := a.engine(m.To.Engine, after, a.policies)
		byAddress := slices.ContainsFunc(inOrder(a.policies), func(r *rule) bool {
			return slices.ContainsFunc(a.podRanges[:], func(in addressRange) bool { return r.block.Overlaps(in.Set) && !r.block.Covers(in.Set) })
		})
		for s := range a.samples(g.upTo(1 << 20)) {
			was, is := s.under(a.was), s.under(will)
			for change, happens := range map[Change]bool{Cut: was && !is, Opened: is && !was && !s.reachedThroughAService(a.world)} {
				reported := slices.ContainsFunc(slices.Concat(a.differences, a.undeclared), func(d *difference) bool { return d.change == change && d.covers(s) })
				// What is reported for a pod holds at some address of the other's, which need not be the sample's.
				if happens && !reported || reported && !happens && !byAddress {
					t.Fatalf("%s is %s: %t, and reported: %t, from %s to %s with\n%s", s.describe(a.world), change, happens, reported, m.From, m.To, text)
				}
			}
		}
	})
}

func TestTheFixAllowsNoMoreAndIfWholeNoLess(t *testing.T) {
	migrations := randomMigrations(t)
	fixes, whole := 0, 0
	testenv.Property(t, func(t *rapid.T) {
		g := generator{t}
		m := migrations[g.upTo(len(migrations)-1)]
		text := g.cluster(m)
		a := analysed(t, m, text)
		fix, err := a.fix(a.namer(), "")
		if err != nil {
			t.Fatalf("%v, from %s to %s with\n%s", err, m.From, m.To, text)
		}
		if len(fix.files) == 0 {
			return
		}
		if fixes++; fix.Whole {
			whole++
		}
		// The files are read as a user's would be, in a cluster that has pods which the fix did not know.
		// Numbers in the place of a name are right only for the pods that it knew.
		unknown := g.pods(randomPods, false)
		if slices.ContainsFunc(inOrder(a.policies), func(r *rule) bool { return r.direction == egress && len(r.names) > 0 }) {
			unknown = ""
		}
		text += textOf(fix)
		b := analysed(t, m, text+unknown)
		own := b.own
		was, prepared := b.was, b.engine(m.From.Engine, before, b.policies)
		unfixed, fixed := b.engine(m.To.Engine, after, own), b.engine(m.To.Engine, after, b.policies)
		known := func(e end) bool {
			return e.endpoint < firstPod || slices.ContainsFunc(a.endpoints[firstPod:], func(k *endpoint) bool { return k.name == b.endpoints[e.endpoint].name })
		}
		for s := range b.samples(g.upTo(1 << 20)) {
			if s.reachedThroughAService(b.world) {
				continue
			}
			fail := func(what string) {
				t.Fatalf("%s: %s, from %s to %s with\n%s", what, s.describe(b.world), m.From, m.To, text+unknown)
			}
			switch allowed := s.under(was); {
			case s.under(prepared) != allowed:
				fail("the first folder changes a flow at once")
			case fix.Whole && known(s.from[0]) && known(s.to[0]) && s.under(fixed) != allowed:
				fail("the fix claims to be whole")
			case widens(s, was, unfixed, fixed):
				fail("the fix allows more")
			}
		}
	})
	if whole < fixes/10 || fixes < 30 {
		t.Errorf("only %d of %d fixes were whole, which tests little", whole, fixes)
	}
	t.Logf("%d of %d fixes were whole", whole, fixes)
}

// widens reports whether the fix has either end allow a flow that its policies allow neither before nor without it.
func widens(s sample, was, unfixed, fixed *engine) bool {
	for _, d := range directions {
		side := func(e *engine) bool {
			if d == egress {
				return e.admits(s.from[0].endpoint, d, s.to[e.when], s.port)
			}
			return e.admits(s.to[0].endpoint, d, s.from[e.when], s.port)
		}
		if side(fixed) && !side(unfixed) && !side(was) {
			return true
		}
	}
	return false
}
