package policy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// Flow is connections that change for one reason: from each source to each destination, on each port.
type Flow struct {
	Change       Change   `json:"change"`
	Sources      []string `json:"sources"`
	Destinations []string `json:"destinations"`
	Ports        []string `json:"ports"`
	// Direction is that of the rule. Its peers are the sources for ingress, and the destinations for egress.
	Direction string `json:"direction"`
	// Addresses is set if the peers are pods or nodes, and the flow changes only while they have one of these.
	Addresses string `json:"addresses,omitempty"`
	Location
	Cause Cause `json:"cause"`
	// Guess, if the difference rests on one, says what is not established.
	Guess string `json:"guess,omitempty"`
	// Breaks names what of the cluster's own is among the flows that are cut: DNS, and webhooks.
	Breaks []string `json:"breaks,omitempty"`

	// why explains the cause, and remedy says what to do if the fix does nothing.
	why, remedy string
}

// Location is a field of a policy. One that was read from a cluster has no file.
type Location struct {
	// Policy is its namespace/name, as in the subject of its finding.
	Policy string `json:"policy"`
	Kind   string `json:"kind"`
	Field  string `json:"field"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
}

func (p *policy) locate(field jsondoc.Path) Location {
	at := p.Place(field)
	return Location{p.key(), p.kind(), fieldName(field), at.File, at.Line}
}

// Where returns the file and line, or else the field.
func (l Location) Where() string {
	if l.File == "" {
		return l.Field
	}
	return l.File + ":" + strconv.Itoa(l.Line)
}

// namesShown is how many endpoints a sentence lists at each end.
const namesShown = 5

// Ends spells the first few sources, destinations and ports.
func (f Flow) Ends() (from, to, ports string) {
	few := func(names []string, d direction) string {
		text := ui.Some(names, namesShown, " and %d more")
		if f.Addresses != "" && f.Direction == d.String() {
			text += " (at " + ui.Shorten(f.Addresses, longestBlock) + ")"
		}
		return text
	}
	return few(f.Sources, ingress), few(f.Destinations, egress), ui.Some(f.Ports, namesShown, " and %d more")
}

// Verdict spells the change.
func (f Flow) Verdict() string {
	if f.Guess != "" {
		return string(f.Change) + " (unconfirmed)"
	}
	return string(f.Change)
}

// String is a sentence with no full stop.
func (f Flow) String() string {
	from, to, ports := f.Ends()
	return fmt.Sprintf("%s: %s → %s, on %s", f.Verdict(), from, to, ports)
}

// Endpoint is a name that flows use.
type Endpoint struct {
	Name string       `json:"name"`
	Type EndpointType `json:"type"`
	// Namespace is empty for a stand-in that may be in any, and for what is no pod.
	Namespace string `json:"namespace,omitempty"`
}

// EndpointType says what an [Endpoint] is.
type EndpointType string

// The types.
const (
	Workload EndpointType = "workload"
	StandIn  EndpointType = "stand-in"
	Node     EndpointType = "node"
	Outside  EndpointType = "outside"
)

// byPolicy splits flows that are in the order of their policies.
func byPolicy(flows []Flow) (groups [][]Flow) {
	for i, f := range flows {
		if i == 0 || flows[i-1].Policy != f.Policy {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], f)
	}
	return groups
}

// explain says in a few sentences what happens to some flows, and why.
func explain(flows []Flow) string {
	what := xslices.Unique(xslices.Map(flows, func(f Flow) Change { return f.Change }))
	slices.Sort(what)
	sentences := []string{"Flows are " + xslices.Join(what, " and ")}
	if broken := xslices.Unique(xslices.FlatMap(flows, func(f Flow) []string { return f.Breaks })); len(broken) > 0 {
		sentences[0] += ", which breaks " + strings.Replace(ui.Some(broken, namesShown, " and %d more"), "DNS, ", "DNS and ", 1)
	}
	for _, f := range flows {
		sentences = append(sentences, f.why)
	}
	for _, f := range flows {
		if f.Guess != "" {
			sentences = append(sentences, "It is not confirmed "+f.Guess)
		}
	}
	return strings.Join(xslices.Unique(sentences), ". ") + "."
}

// remedy says what to do about the flows of one policy. The rest are those that the fix leaves.
func remedy(flows, rest []Flow, fixed string) string {
	if len(rest) == 0 && fixed != "" {
		return fixed
	}
	if len(rest) == 0 {
		rest = flows
	}
	remedies := xslices.Map(rest, func(f Flow) string { return f.remedy })
	return strings.Join(xslices.Unique(remedies), " ")
}
