package policy

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/xslices"
)

var judge = flag.String("cilium", "", "the program in e2e/cilium, which then judges new scenarios in the place of the stored ones")

const (
	storedVerdicts = "testdata/cilium.jsonl"
	// The program judges so many scenarios, of which the first few are stored.
	scenarios, scenariosStored, flowsPerScenario = 1000, 24, 40
)

// scenario is what e2e/cilium reads, and writes back with its verdicts.
type scenario struct {
	Objects []jsondoc.Value `json:"objects"`
	Flows   []judgedFlow    `json:"flows"`
}

type judgedFlow struct {
	From     string `json:"from"`
	To       string `json:"to"`
	Protocol string `json:"protocol"`
	Port     int    `json:"port"`
	Allowed  bool   `json:"allowed"`
}

// under gives a flow's verdict. To Cilium it is all one which address a pod or a node has.
func (f judgedFlow) under(e *engine) bool {
	address := func(name string) string {
		return map[bool]string{true: "10.244.1.5", false: "10.20.0.5"}[strings.Contains(name, "/")]
	}
	return e.allows(e.end(f.From, address(f.From)), e.end(f.To, address(f.To)), protocol(slices.Index(protocols, f.Protocol)).port(f.Port))
}

// scenario draws policies, and flows with the verdicts that they had before. Half of the scenarios hold
// the fix for some policies of Calico's too, so that Cilium also judges what akshift writes in its kinds.
func (g generator) scenario(m Migration) (s scenario, whole bool) {
	text, fixed := g.namespaces()+g.pods(0, true), g.oneIn(2)
	if fixed {
		text += g.standardPolicies(2) + g.calicoPolicies()
	} else {
		text += g.standardPolicies(8)
	}
	a := analysed(g, m, text)
	if fixed {
		fix, err := a.fix(a.namer(), "")
		if err != nil {
			g.Fatal(err)
		}
		text += textOf(fix)
		whole = fix.Whole && len(fix.files) > 0
	}
	objects, err := manifest.Read("in.yaml", strings.NewReader(text))
	if err != nil {
		g.Fatal(err)
	}
	objects = slices.DeleteFunc(objects, func(o manifest.Object) bool { return kindOf(o.Object).group == calicoGroup })
	s.Objects = xslices.Map(objects, func(o manifest.Object) jsondoc.Value { return o.Value })
	for range flowsPerScenario {
		f := judgedFlow{From: podKey(g.upTo(randomPods - 1)), To: podKey(g.upTo(randomPods - 1)), Protocol: g.pick("TCP", "TCP", "TCP", "UDP")}
		if end := []*string{&f.From, &f.To}[g.upTo(1)]; g.oneIn(2) {
			*end = g.pick("host", "remote-node", "remote-node", g.pick(sampleOutside...), g.pick(sampleOutside...))
		}
		f.Port = samplePorts[g.upTo(len(samplePorts)-1)]
		f.Allowed = f.under(a.was)
		s.Flows = append(s.Flows, f)
	}
	return s, whole
}

// askCilium returns new scenarios with Cilium's verdicts. With a whole fix, those must be the verdicts before.
func askCilium(t *testing.T, m Migration) []byte {
	t.Helper()
	var asked bytes.Buffer
	wholeFixes := map[int]scenario{}
	for seed := range scenarios {
		s := rapid.Custom(func(t *rapid.T) scenario {
			s, whole := generator{t}.scenario(m)
			if whole {
				wholeFixes[seed] = s
			}
			return s
		}).Example(seed + 1)
		if err := json.NewEncoder(&asked).Encode(s); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), *judge)
	cmd.Stdin, cmd.Stderr = &asked, os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	for seed, s := range decodeScenarios(t, out) {
		if was, whole := wholeFixes[seed]; whole && !slices.Equal(s.Flows, was.Flows) {
			t.Errorf("scenario %d: Cilium with a whole fix gives %v, and before it was %v, with %s", seed, s.Flows, was.Flows, s.Objects)
		}
	}
	t.Logf("Cilium gave the verdicts of before on %d flows, with %d whole fixes", flowsPerScenario*len(wholeFixes), len(wholeFixes))
	if testenv.Updating() {
		testenv.Golden(t, "internal/policy/"+storedVerdicts, strings.Join(slices.Collect(strings.Lines(string(out)))[:scenariosStored], ""))
	}
	return out
}

func decodeScenarios(t *testing.T, lines []byte) (all []scenario) {
	t.Helper()
	for line := range bytes.Lines(lines) {
		var s scenario
		if err := json.Unmarshal(line, &s); err != nil {
			t.Fatal(err)
		}
		all = append(all, s)
	}
	return all
}

func TestVerdictsAreCiliums(t *testing.T) {
	m := migration(t, calicoToCilium, nil)
	var judged []byte
	if *judge == "" {
		judged = testenv.Read(t, storedVerdicts)
	} else {
		judged = askCilium(t, m)
	}
	counts := map[bool]int{}
	for i, s := range decodeScenarios(t, judged) {
		a := analysed(t, m, jsondoc.Array(s.Objects...).String())
		ours := a.engine(aks.Cilium, after, a.policies)
		for _, f := range s.Flows {
			if counts[f.Allowed]++; f.under(ours) != f.Allowed {
				t.Errorf("scenario %d: Cilium's verdict is %+v, and ours the opposite, with %s", i, f, s.Objects)
				break
			}
		}
	}
	if min(counts[true], counts[false]) < 150 {
		t.Errorf("%d flows are allowed and %d denied, which tests little", counts[true], counts[false])
	}
	t.Logf("%d flows agree: %d allowed, and %d denied", counts[true]+counts[false], counts[true], counts[false])
}
