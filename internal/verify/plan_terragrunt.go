package verify

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/ui"
)

// record is a line of Terragrunt's output. One that it passes on unchanged has only a message.
type record struct {
	Level   string `json:"level"`
	Unit    string `json:"working-dir"`
	Message string `json:"msg"`
}

var (
	// prefixes match what the formats pretty, key-value and bare put before a message: a level, and perhaps a unit.
	prefixes = []*lazyregexp.Regexp{
		lazyregexp.New(`^\d\d:\d\d:\d\d\.\d{3} ([A-Z]+) *(?:\[(.*?)\] )?(?:\S+: )?`),
		lazyregexp.New(`^time=\S+ level=(\w+) (?:prefix=(.*?) )?(?:tf-path=.*? )?msg=`),
		lazyregexp.New(`^([A-Z]{4})\[\d+\] (?:\[(.*?)\] )?`),
	}

	failure    = lazyregexp.New(`^[\s│]*(Error: |(Failed|Early Exits) +[1-9]\d*\s*$)|\bERROR\b`)
	queued     = lazyregexp.New(`^- (?:Unit|Module) (\S+)\s*$`)
	succeeded  = lazyregexp.New(`^ +Succeeded +(\d+)\s*$`)
	jsonMember = lazyregexp.New(`"[a-z_]+\\?": ?(?:[\[{"\\\d]|true|false|null)`)
)

// longestPrefix bounds the work on a line, which may hold a whole plan.
const longestPrefix = 4096

func parseRecord(line string) (r record) {
	if strings.HasPrefix(line, `{"time":`) && json.Unmarshal([]byte(line), &r) == nil && r.Level != "" {
		r.Message = ui.Unstyled(r.Message)
		return r
	}
	line = ui.Unstyled(line)
	for _, prefix := range prefixes {
		if m := prefix.FindStringSubmatch(line[:min(len(line), longestPrefix)]); m != nil {
			return record{Level: strings.ToLower(m[1]), Unit: m[2], Message: line[len(m[0]):]}
		}
	}
	return record{Message: line}
}

func isTerragruntLog(data []byte) bool {
	for line := range bytes.Lines(data) {
		if r := parseRecord(string(line)); r.Level != "" || strings.HasPrefix(r.Message, "❯❯ Run Summary") {
			return true
		}
	}
	return false
}

// terragruntLog is what the output of `terragrunt show -json` has shown so far.
type terragruntLog struct {
	outputs []*output
	// open holds the output of each unit, which Terragrunt logs in pieces of 32 KiB.
	open map[string]*output
	// units holds those that should have a plan, and succeeded is their number in the summary.
	units     map[string]bool
	succeeded int
	// failed and damaged are lines that report an error, and that hold part of a plan.
	failed, damaged int
}

// output is the JSON that starts on a line.
type output struct {
	unit string
	line int
	text []byte
}

func readTerragruntLog(data []byte) (plans []*planFile, gaps finding.List, err error) {
	log, number := terragruntLog{open: map[string]*output{}, units: map[string]bool{}}, 0
	for line := range bytes.Lines(data) {
		number++
		r := parseRecord(string(line))
		if r.Level == "stdout" && r.Unit != "" {
			log.units[path.Clean(r.Unit)] = true
		}
		if log.takeJSON(r, number) {
			continue
		}
		if slices.Contains([]string{"error", "erro", "fatal", "fata"}, r.Level) {
			log.failed = cmp.Or(log.failed, number)
		}
		if !bytes.HasSuffix(line, []byte("\n")) && !succeeded.MatchString(r.Message) {
			log.damaged = cmp.Or(log.damaged, number)
		}
		for text := range strings.Lines(r.Message) {
			log.read(text, number)
		}
	}
	if plans = log.plans(); len(plans) == 0 {
		return nil, nil, errors.New("it is a Terragrunt log with no complete plan in it: " +
			"make one with `terragrunt run -- plan -out=plan && terragrunt run -- show -json plan > plan.json`")
	}
	return plans, log.gaps(len(plans)), nil
}

// takeJSON adds a record that starts or continues JSON to its output, and reports whether it did.
func (l *terragruntLog) takeJSON(r record, number int) bool {
	out := l.open[r.Unit]
	if r.Level != "stdout" || out == nil {
		if !strings.HasPrefix(r.Message, "{") {
			return false
		}
		out = &output{unit: r.Unit, line: number}
		l.outputs = append(l.outputs, out)
	}
	if r.Level == "stdout" {
		l.open[r.Unit] = out
	}
	out.text = append(out.text, strings.TrimRight(r.Message, "\r\n")...)
	return true
}

// plans decodes the outputs, in the order of their units' names.
func (l *terragruntLog) plans() (all []*planFile) {
	for _, out := range l.outputs {
		plans, err := decodePlans(out.text)
		if err != nil {
			l.damaged = cmp.Or(l.damaged, out.line)
		}
		for _, p := range plans {
			p.unit = out.unit
		}
		all = append(all, plans...)
	}
	slices.SortStableFunc(all, func(a, b *planFile) int { return cmp.Compare(a.unit, b.unit) })
	return all
}

// read takes in a line of a message that is not JSON.
func (l *terragruntLog) read(text string, number int) {
	if m := queued.FindStringSubmatch(text); m != nil {
		l.units[path.Clean(m[1])] = true
	}
	if m := succeeded.FindStringSubmatch(text); m != nil {
		l.succeeded, _ = strconv.Atoi(m[1]) // Too many digits give the largest number.
	}
	if failure.MatchString(text) {
		l.failed = cmp.Or(l.failed, number)
	}
	if jsonMember.MatchString(text) {
		l.damaged = cmp.Or(l.damaged, number)
	}
}

func (l *terragruntLog) gaps(plans int) (found finding.List) {
	const subject = "Terragrunt's log"
	if l.failed > 0 {
		found.Add(finding.New(finding.PlanUnreadable, subject, "Line %d reports a failure, so the plan of a unit may be missing.", l.failed))
	}
	if l.damaged > 0 {
		found.Add(finding.New(finding.PlanUnreadable, subject, "Line %d is truncated, or contains JSON that is not a complete plan.", l.damaged))
	}
	if units := max(len(l.units), l.succeeded); units > plans && len(found) == 0 {
		found.Add(finding.New(finding.PlanUnreadable, subject, "The log names %d units, but contains %s.", units, ui.Count(plans, "plan")))
	}
	return found
}
