package finding

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/lazyregexp"
)

// Verdict is what findings add up to. The zero value is not valid.
type Verdict string

// The verdicts.
const (
	Safe      Verdict = "Safe"
	Undecided Verdict = "Undecided"
	Unsafe    Verdict = "Unsafe"
)

// These errors stop a procedure at a finding, and stand for a verdict as an exit code.
var (
	ErrUnsafe    = errors.New("unsafe")
	ErrUndecided = errors.New("undecided")
)

// Verdict returns that of the findings that are not accepted.
func (l List) Verdict() Verdict {
	switch {
	case l.Has(Blocker):
		return Unsafe
	case l.Has(Unchecked):
		return Undecided
	}
	return Safe
}

// Err returns the verdict as [ErrUnsafe], [ErrUndecided] or nil.
func (l List) Err() error {
	return map[Verdict]error{Unsafe: ErrUnsafe, Undecided: ErrUndecided}[l.Verdict()]
}

// Failure returns err, unless that only says that a finding stands in the way.
func Failure(err error) error {
	if errors.Is(err, ErrUnsafe) || errors.Is(err, ErrUndecided) {
		return nil
	}
	return err
}

// Overrides are the user's leave to go on past findings.
type Overrides struct {
	// Codes are those given to --accept.
	Codes []Code
	// Cases are those given to it as CODE:WHAT.
	Cases []Case
	// AllowUnchecked accepts the findings that say that a check could not run.
	AllowUnchecked bool
}

// Case is the findings of one code about one subject or attribute.
type Case struct {
	Code Code
	What string
}

// covers reports whether a finding is about what the case names: its subject, its attribute, its
// cluster as group/name, its file, or the folder or module that one of those is in.
func (c Case) covers(f Finding) bool {
	what, subject := strings.ToLower(c.What), strings.ToLower(f.Subject)
	// In verify a subject may start with an object's kind, or with a plan's unit.
	short := subject[strings.Index(subject, " ")+1:]
	below := func(name string) bool { return strings.HasPrefix(name+"/", path.Clean(c.What)+"/") }
	switch {
	case c.Code != f.Code || what == "":
		return false
	case subject == what, short == what && (f.File != "" || f.Change != nil):
		return true
	case f.File != "" && (below(f.File) || below(f.Subject)):
		return true
	case strings.EqualFold(clusterName.ReplaceAllString(f.Cluster, "$1/$2"), what):
		return true
	}
	return f.Change != nil && (Names(c.What, f.Change.Attribute) || strings.HasPrefix(what, "module.") && strings.HasPrefix(short, what+"."))
}

var (
	clusterName = lazyregexp.New(`(?i)^.*/resourceGroups/([^/]+)/.*/([^/]+)$`)
	punctuation = lazyregexp.New(`\[\d+\]|[_${}]`)
)

// Names reports whether some steps are the start or the end of an attribute's path. So that one
// name serves plans and manifests, kubernetes_version is the same as kubernetesVersion.
func Names(steps, attribute string) bool {
	plain := func(path string) string { return strings.ToLower(punctuation.ReplaceAllString(path, "")) }
	steps, attribute = strings.TrimPrefix(plain(steps), "spec."), plain(attribute)
	return attribute != "" && (strings.HasPrefix(attribute+".", steps+".") || strings.HasSuffix(attribute, "."+steps))
}

// couldNotRun is what [Overrides.AllowUnchecked] covers. It leaves out the other findings of
// severity [Unchecked], which say that work remains or that a change was not classified.
var couldNotRun = []Code{NotChecked, ManagerUnread, ValueUnknown, CodeValueUnknown}

// Accepts reports whether the user has overridden a finding.
func (o Overrides) Accepts(f Finding) bool {
	rule, _ := Lookup(f.Code)
	named := slices.ContainsFunc(o.Cases, func(c Case) bool { return c.covers(f) })
	return !rule.Final && (named || slices.Contains(o.Codes, f.Code) || o.AllowUnchecked && slices.Contains(couldNotRun, f.Code))
}

// Apply returns findings as they are reported: gravest first, and with those that the user
// accepted marked so. It is never nil.
func (o Overrides) Apply(found List) List {
	reported := make(List, 0, len(found))
	for rank := -1; rank < len(bySeverity); rank++ { // A severity that nobody set comes first.
		for _, f := range found {
			if slices.Index(bySeverity, f.Severity) == rank {
				f.Accepted = o.Accepts(f)
				reported = append(reported, f)
			}
		}
	}
	return reported
}

// Collector gathers the findings of a procedure, as they are reported. Results embed it.
type Collector struct {
	Findings  List `json:"findings"`
	overrides Overrides
}

// Collector returns an empty one that applies the overrides.
func (o Overrides) Collector() Collector { return Collector{List{}, o} }

// Note adds findings that are not to stop the procedure here.
func (c *Collector) Note(found ...Finding) {
	c.Findings = c.overrides.Apply(append(c.Findings, found...))
}

// NoteNew is [Collector.Note] for a procedure that looks more than once: it passes over what was noted before.
func (c *Collector) NoteNew(found ...Finding) {
	noted := sets.New(c.Findings...)
	if fresh := slices.DeleteFunc(c.overrides.Apply(found), noted.Has); len(fresh) > 0 {
		c.Note(fresh...)
	}
}

// Check adds the findings of an action. It returns the action's error, or else the verdict on
// all findings so far.
func (c *Collector) Check(found List, err error) error {
	c.Note(found...)
	return cmp.Or(err, c.Findings.Err())
}
