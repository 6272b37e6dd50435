// Package finding holds what akshift has to say about a cluster, and the one
// registry of the codes that it says it under.
package finding

import (
	"fmt"
	"slices"

	"github.com/akshift/akshift/internal/xslices"
)

// Severity is how much a finding matters. The zero value is not valid, so that
// a verdict nobody set never reads as safe.
type Severity string

// The severities.
const (
	// Blocker means that going on is unsafe.
	Blocker Severity = "blocker"
	// Unchecked means that a check could not run.
	Unchecked Severity = "unchecked"
	// Warning deserves attention, and stops nothing.
	Warning Severity = "warning"
	// Info explains something.
	Info Severity = "info"
)

// bySeverity lists the severities, gravest first.
var bySeverity = []Severity{Blocker, Unchecked, Warning, Info}

// Finding is one case of a [Rule].
type Finding struct {
	Code     Code     `json:"code"`
	Severity Severity `json:"severity"`
	// Subject names what it is about: a cluster, a pool, a file.
	Subject string `json:"subject"`
	// Message gives the evidence.
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
	Source  string `json:"source"`
	// Cluster is the ID of the one that it is about, in a result that covers several.
	Cluster string `json:"cluster,omitempty"`
	// File and Line say where in the user's files it is, if it is in one.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Change is set if it is about a change that would be made to a resource.
	Change *Change `json:"change,omitempty"`
	// Accepted is set if the user overrode the finding.
	Accepted bool `json:"accepted,omitempty"`
}

// Change is what would be done to one attribute, or to a whole resource.
type Change struct {
	Attribute string `json:"attribute,omitempty"`
	// Live and Wanted are in JSON, and empty if there is no value or it is sensitive.
	Live   string `json:"live,omitempty"`
	Wanted string `json:"wanted,omitempty"`
	// Impact is a step of the scale in package aks.
	Impact string `json:"impact"`
	// Effect is the part of the message that says what the change does.
	Effect string `json:"-"`
}

// At returns f with its place in a file.
func (f Finding) At(file string, line int) Finding {
	f.File, f.Line = file, line
	return f
}

// New returns a finding with its rule's severity and remedy. It panics if code
// is not in the registry.
func New(code Code, subject, format string, args ...any) Finding {
	rule, ok := Lookup(code)
	if !ok {
		panic("finding: no rule for code " + code)
	}
	return Finding{
		Code: code, Severity: rule.Severity, Subject: subject,
		Message: fmt.Sprintf(format, args...), Remedy: rule.Remedy, Source: rule.Source,
	}
}

// Fix returns f with a remedy for this very case, in place of the general one.
func (f Finding) Fix(format string, args ...any) Finding {
	f.Remedy = fmt.Sprintf(format, args...)
	return f
}

// Soften returns f as a warning, for a case in which the evidence is weaker or
// the harm smaller than its rule assumes.
func (f Finding) Soften() Finding {
	f.Severity = Warning
	return f
}

// List is the findings of one run.
type List []Finding

// Add appends findings.
func (l *List) Add(findings ...Finding) { *l = append(*l, findings...) }

// Has reports whether a finding of this severity stands, not accepted.
func (l List) Has(severity Severity) bool {
	return slices.ContainsFunc(l, func(f Finding) bool { return f.Severity == severity && !f.Accepted })
}

// Count returns how many findings of a severity stand, not accepted.
func (l List) Count(severity Severity) (n int) {
	for _, f := range l {
		if f.Severity == severity && !f.Accepted {
			n++
		}
	}
	return n
}

// Without returns the findings that have none of the codes.
func (l List) Without(codes ...Code) List {
	return xslices.Filter(l, func(f Finding) bool { return !slices.Contains(codes, f.Code) })
}

// Contains reports whether there is a finding with this code, accepted or not.
func (l List) Contains(code Code) bool {
	return slices.ContainsFunc(l, func(f Finding) bool { return f.Code == code })
}

// Codes returns, once each, those of the findings of a severity that are not accepted. It is
// never nil.
func (l List) Codes(severity Severity) []Code {
	open := xslices.Filter(l, func(f Finding) bool { return f.Severity == severity && !f.Accepted })
	return xslices.Unique(xslices.Map(open, func(f Finding) Code { return f.Code }))
}
