package source

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/safefile"
)

// EntryError says why akshift does not add an entry to a for_each or a count, or does not complete one.
type EntryError struct {
	At editor.Position
	// Reason is the end of a sentence, and Remedy is in whole ones.
	Reason, Remedy string
	// Draft is as much of the edit as is known. It may be empty.
	Draft []safefile.Change
	// Entry is the key with the cluster's values, in Terraform's syntax, if there is no place for a draft.
	Entry string
}

func (e *EntryError) Error() string { return e.Reason }

// nowhere returns the error for an instance whose for_each or count leads to nothing that can take one more.
func (e entry) nowhere(in *instance) error {
	meta := cmp.Or(in.block.attrs["for_each"], in.block.attrs["count"])
	err := &EntryError{
		At: positionOf(meta.Range), Reason: "it found no map or list to add an entry to in " + meta.Name + " = " + summary(in.scope, meta.Expr),
		Remedy: fmt.Sprintf("Change that %s so that it has the key %s, and run the same command again.", meta.Name, exprOf(in.key)),
	}
	if !e.keysWereKnown() {
		err.Remedy = "The keys cannot be determined from the code, so akshift cannot check an entry. Write the entry and the import blocks yourself, " +
			"and check the plan with `akshift verify --plan`."
	}
	if meta.Name != "for_each" {
		return err
	}
	// An empty map in the place of the expression shows what each.value must be.
	standIn := e.before.with(meta.Range.Filename, func(src []byte) []byte { return replacement(meta.Expr.Range()).write(src, "{}") })
	e.before = standIn.evaluate(e.before.deployment)
	if way, failed := e.before.wayTo(e.address); failed == nil && e.before.err == nil {
		made, _, _ := e.before.follow(e.address)
		for _, at := range way[min(len(made), len(way)-1)].entrySites() {
			if value, _ := e.gather(e.before, way).valueFor(at); value != cty.NilVal && value.IsWhollyKnown() {
				err.Entry = string(hclwrite.Format([]byte(inObjectKey(keyText(in.key)) + " = " + string(exprOf(value)) + "\n")))
			}
		}
	}
	return err
}

// summary returns an expression on one line, without any secret.
func summary(s *scope, expr hcl.Expression) string {
	return strings.TrimPrefix(strings.Join(strings.Fields(string(Redact("main.tf", []byte("x = "+s.text(expr.Range()))))), " "), "x = ")
}

func (e entry) byHand(draft *revision, reason, remedy string) error {
	way, _ := e.before.wayTo(e.address.entry())
	return &EntryError{At: way[len(way)-1].position(), Reason: reason, Remedy: remedy + " Then run the same command again.", Draft: draft.changes()}
}
