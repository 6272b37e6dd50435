package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/fleet"
	"github.com/akshift/akshift/internal/migrate"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// changeRecord writes the migration of one cluster in Markdown, to attach to a ticket.
type changeRecord struct {
	migrate.Result
	w *ui.Writer
	// level is that of its sections' headings.
	level int
}

// writeChangeRecord writes that of a run, with any error that ended it, if Markdown was asked for.
func (o *migrateCommand) writeChangeRecord(r migrate.Result, failure error) {
	if o.output != formatMarkdown {
		return
	}
	o.Out.MarkdownHeading(1, "Change record: "+r.Cluster.Name())
	o.Out.MarkdownParagraph(o.conclusion(r))
	if failure != nil {
		o.Out.MarkdownParagraph("The run ended with an error: " + failure.Error())
	}
	changeRecord{r, o.Out, 2}.write()
	if len(r.Steps) > 0 || r.Resumed && o.consent.apply {
		o.writeControls(r.GateSummary)
	}
	o.writeCodeWarnings(codeWarning(r))
	o.nextOf(r).writeMarkdown(o.Out)
}

// writeCodeWarnings ends a record with what must not be applied.
func (o *migrateCommand) writeCodeWarnings(paragraphs []string) {
	if len(paragraphs) > 0 {
		o.Out.MarkdownHeading(2, "Before you apply any code")
	}
	for _, text := range paragraphs {
		o.Out.MarkdownParagraph(text)
	}
}

func (o *migrateCommand) writeFleetRecord(r fleet.Result) {
	w := o.Out
	w.MarkdownHeading(1, "Change record: "+ui.Count(len(r.Members), "cluster"))
	w.MarkdownParagraph(cmp.Or(o.fleetConclusion(r), "No cluster that needs a migration is ready for it."))
	w.MarkdownTable(fleetColumns, fleetRows(r))
	if len(r.Scheduled()) > 0 {
		w.MarkdownParagraph(fmt.Sprintf("All waves take %s, %d at a time.", r.Duration(o.waves.parallel), o.waves.parallel))
	}
	for _, gap := range r.Unread {
		w.MarkdownParagraph(fmt.Sprintf("Not read: %s: %s.", gap.Scope, gap.Reason))
	}
	w.MarkdownFindings(r.Warnings)
	o.writeControls(o.control.gates.Summary())
	for _, m := range r.Members {
		if m.Migration.Plan != nil && (len(m.Steps)+len(m.History) > 0 || m.State != fleet.NotNeeded) {
			w.MarkdownHeading(2, m.ID.Short())
			changeRecord{m.Migration, w, 3}.write()
		}
	}
	o.writeCodeWarnings(fleetCodeWarnings(r))
	o.nextOfFleet(r).writeMarkdown(w)
}

// writeControls writes what holds for every cluster of a record.
func (o *migrateCommand) writeControls(gates migrate.GateSummary) {
	o.Out.MarkdownHeading(2, "Gates and limits")
	o.Out.MarkdownList(describeGates(gates, o.control.limits))
	for _, command := range gates.Commands {
		o.Out.MarkdownCode("sh", command)
	}
	o.Out.MarkdownHeading(2, "How the duration is estimated")
	o.Out.MarkdownParagraph(migrate.EstimateBasis)
}

func (r changeRecord) write() {
	r.summary()
	r.steps()
	r.history()
	r.stop()
	r.w.MarkdownHeading(r.level, "Findings")
	if r.w.MarkdownFindings(r.Findings); len(r.Findings) == 0 {
		r.w.MarkdownParagraph("None.")
	}
	if r.Manifests != nil {
		r.commits()
	} else {
		r.code()
	}
}

func (r changeRecord) summary() {
	rows := [][]string{{"Cluster", string(r.Cluster)}, {"From", withPodRange(r.From)}, {"To", withPodRange(r.To)}}
	if len(r.Steps) > 0 {
		rows = append(rows,
			[]string{"Nodes reimaged", fmt.Sprintf("%d in %s, all node pools at once", r.Reimages(), ui.Count(len(r.Steps), "step"))},
			[]string{"Network policy not enforced", r.unenforcedWindow()},
			[]string{"Point of no return", r.pointOfNoReturn()},
			[]string{"Duration", r.Duration.String()})
	}
	if len(r.Rehearsed) > 0 {
		rows = append(rows, []string{"Rehearsal", fmt.Sprintf("%d of %s succeeded against a local ARM simulator, not Azure", len(r.Rehearsed), ui.Count(len(r.Steps), "step"))})
	}
	if !r.Began.IsZero() {
		rows = append(rows, []string{"This run", timestamp(r.Began) + " to " + timestamp(r.Ended)})
	}
	r.w.MarkdownTable([]string{"Item", "Value"}, rows)
}

func (r changeRecord) unenforcedWindow() string {
	unenforced := func(s migrate.Step) bool { return s.Unenforced }
	first, steps := slices.IndexFunc(r.Steps, unenforced), xslices.Filter(r.Steps, unenforced)
	switch {
	case first < 0 && r.From.Engine == aks.NoEngine:
		return "As today: the cluster has no policy engine"
	case first < 0:
		return "At no time"
	case r.To.Engine == aks.NoEngine:
		return fmt.Sprintf("From the start of step %d, permanently", first+1)
	}
	gates := migrate.Gates{Soak: r.GateSummary.Soak()}
	window := gates.Duration(steps[:len(steps)-1]).Plus(steps[len(steps)-1].Duration)
	start := fmt.Sprintf("the start of step %d", first+1)
	if r.From.Engine == aks.NoEngine {
		start = "now"
	}
	return fmt.Sprintf("From %s to the end of step %d: %s, and any pause between the steps", start, first+len(steps), window)
}

func (r changeRecord) pointOfNoReturn() string {
	i := slices.IndexFunc(r.Steps, func(s migrate.Step) bool { return !s.Reversible })
	switch passed := slices.ContainsFunc(r.History, func(e migrate.Entry) bool { return e.Action.Final() && e.Started.Before(cmp.Or(r.Began, time.Now())) }); {
	case passed:
		return "Passed in an earlier run"
	case i < 0:
		return "None: every step can be undone"
	}
	return fmt.Sprintf("The start of step %d, %s", i+1, r.Steps[i].Title)
}

func (r changeRecord) steps() {
	if len(r.Steps) == 0 {
		return
	}
	var rows [][]string
	for i, s := range r.Steps {
		rows = append(rows, []string{
			strconv.Itoa(i + 1), strings.TrimSpace(s.Title + ". " + s.Reason), strings.Join(xslices.Map(s.Sets, migrate.Field.String), "; "),
			strconv.Itoa(s.Reimages), yesOrNo[s.Reversible], s.Duration.String(),
		})
	}
	r.w.MarkdownHeading(r.level, "Steps")
	r.w.MarkdownTable([]string{"Step", "What", "Sets", "Nodes reimaged", "Can be undone", "Duration"}, rows)
	r.w.MarkdownParagraph("The equivalent Azure CLI commands, which run no preflight checks or health gates:")
	r.w.MarkdownCode("sh", strings.Join(xslices.Map(r.Steps, func(s migrate.Step) string { return s.Command }), "\n"))
}

var yesOrNo = map[bool]string{true: "yes", false: "no"}

func (r changeRecord) history() {
	if len(r.History) == 0 {
		return
	}
	r.w.MarkdownHeading(r.level, "What happened")
	r.w.MarkdownTable([]string{"Step", "Sent", "Ended", "Result", "Gates"}, xslices.Map(r.History, func(e migrate.Entry) []string {
		return []string{e.Title, timestamp(e.Started), timestamp(e.Ended), strings.TrimSuffix(string(e.State)+": "+e.Error, ": "), gateHistory(e)}
	}))
}

// gateHistory says when the gates after a step stopped a run, and when and how they passed.
func gateHistory(e migrate.Entry) string {
	events := xslices.Map(e.Stops, func(s migrate.GateStop) string {
		return "Stopped at " + timestamp(s.At) + " by " + xslices.Join(s.Codes, ", ") + "."
	})
	if e.Passed.IsZero() {
		return strings.Join(append(events, "Not passed."), " ")
	}
	passed := "Passed at " + timestamp(e.Passed)
	if gates := e.Gates; gates != nil && len(gates.Commands) > 0 {
		passed += ", with " + strings.Join(gates.Commands, " and ")
	}
	if gates := e.Gates; gates != nil && gates.Soak() > 0 {
		passed += ", after a soak of " + gates.Soak().String()
	}
	if len(e.Waived) > 0 {
		passed += ", by accepting " + xslices.Join(e.Waived, ", ")
	}
	return strings.Join(append(events, passed+"."), " ")
}

func (r changeRecord) stop() {
	if s := r.Stop; s != nil {
		r.w.MarkdownHeading(r.level, "Current state of the cluster")
		r.w.MarkdownList([]string{s.State, s.Policy, "To continue: " + s.GoOn, "To revert: " + s.GoBack})
	}
}

func (r changeRecord) code() {
	r.w.MarkdownHeading(r.level, "Code edit")
	code := r.Code
	switch {
	case code == nil && len(r.CodeFindings()) > 0:
		r.w.MarkdownParagraph("The code was not found, as the findings say.")
		return
	case code == nil:
		r.w.MarkdownParagraph("No code was given, so none is edited.")
		return
	case code.Diff != "":
		r.w.MarkdownParagraph("The edit of " + code.Address + ":")
		r.w.MarkdownCode("diff", code.Diff)
	case r.Findings.Contains(finding.CodeNeedsHandEdit):
		r.w.MarkdownParagraph("The edit of " + code.Address + " must be made by hand, as the findings describe.")
	default:
		r.w.MarkdownParagraph(code.Address + " needs no edit.")
	}
	setting := "Against the local ARM simulator"
	switch {
	case len(code.Stops) > 0:
		setting = "Once the cluster has migrated"
		rows := xslices.Map(code.Stops, func(s editor.StopPlan) []string { return []string{s.After, s.Plan.String()} })
		r.w.MarkdownTable([]string{"After", "Terraform plans"}, rows)
	case code.Diff != "" && code.Rehearsal == nil && code.Proof == nil:
		r.w.MarkdownParagraph(notProved)
	}
	if plans := code.Rehearsal; plans != nil && plans.WithEdit != nil {
		r.w.MarkdownParagraph(fmt.Sprintf("%s, Terraform plans %s without the edit, and %s with it.", setting, plans.WithoutEdit, plans.WithEdit))
	}
	if code.Proof != nil && code.Proof.Plan != nil {
		r.w.MarkdownParagraph(fmt.Sprintf("Afterwards, Terraform plans %s.", code.Proof.Plan))
	}
}

func withPodRange(n aks.Network) string {
	if n.PodCIDR == "" {
		return n.String()
	}
	return n.String() + ", pods in " + n.PodCIDR
}

func timestamp(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.Format(time.RFC3339)
}
