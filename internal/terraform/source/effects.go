package source

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/xslices"
)

// This file finds what else an edit changes.

const sharedWith = "the value is shared with "

// conflict says whether an edit of a deployment's settings reaches another cluster.
func (c *Cluster) conflict(ours *deployment, before, after *revision) refusal {
	was, now := before.evaluate(ours), after.evaluate(ours)
	for _, key := range was.clusters().changed(now.clusters()) {
		if in := now.root.at(key.address); key.address != c.codeAddress && (in == nil || !in.is(patchType)) {
			return refusal{why: sharedWith + key.address, within: true}
		}
	}
	return c.sharing(before, after, (*evaluation).clusters)
}

// since returns a revision with only the files that differ from an earlier one.
func (r *revision) since(before *revision) *revision {
	step := &revision{disk: r.disk, edits: maps.Clone(r.edits)}
	maps.DeleteFunc(step.edits, func(path string, edit safefile.Change) bool { return slices.Equal(before.edits[path].New, edit.New) })
	return step
}

// sharing says whether a step of an edit changes some fingerprints of another deployment, or may.
func (c *Cluster) sharing(before, after *revision, of func(*evaluation) fingerprints) refusal {
	step := after.since(before)
	if strings.Contains(c.codeAddress, "[*]") {
		return refusal{why: sharedWith + "every instance of " + c.codeAddress + ", whose keys are computed", within: true}
	}
	if other := c.reached(step, after, of); other != "" {
		return refusal{why: sharedWith + other}
	}
	for _, path := range slices.Sorted(maps.Keys(step.edits)) {
		edit := step.edits[path]
		if why := c.commonCode(edit.Path); why != "" && isCode(edit.Path) {
			return refusal{why: why}
		}
	}
	return refusal{}
}

// commonCode says why a file of code is presumed to be shared, whatever its callers pass it now, or returns "".
func (c *Cluster) commonCode(path string) string {
	switch dir := filepath.Dir(c.original.real(path)); {
	case !c.inFolder(path):
		// It may have callers that the repository does not show.
		return path + " is outside " + c.Root.Dir + ", where other clusters may use it"
	case c.repo.calls[dir] > 1 && dir != c.original.real(c.Root.Dir):
		return "the module in " + filepath.Dir(path) + " has other callers"
	}
	return ""
}

// inFolder reports whether a file is in the root's folder, once links are followed.
func (c *Cluster) inFolder(path string) bool {
	return safefile.Within(c.original.real(path), c.original.real(c.Root.Dir))
}

var (
	generatedMark = lazyregexp.New(`(?im)\A(.*\n){0,4}\s*(#|//|/\*).*(do not edit|generated (automatically|by terragrunt)|auto-?generated)`)
	stackValue    = lazyregexp.New(`[^\w."/-]values\.\w`)
)

// notSource says why an edit of a file would not last, or would not count, or returns "".
func (r *revision) notSource(path string) string {
	src, _ := r.read(path)
	switch {
	case generatedMark.Match(src), strings.Contains(r.absolute(path), ".terragrunt-stack"):
		return path + " is a generated file, so the edit belongs in its source"
	case filepath.Base(path) == unitFile && stackValue.Match(src):
		return path + " is a unit of a Terragrunt stack, so the edit belongs in the values of this cluster's stack"
	case filepath.Ext(path) == ".tofu" && safefile.IsFile(strings.TrimSuffix(path, "ofu")+"f"):
		return path + " has a .tf counterpart for Terraform, which must change too"
	}
	return ""
}

// reached names a resource that an edit changes in another deployment, or returns "". It looks only
// at those that read a file of the step, and in them only at some fingerprints: that keeps the cost down
// where there are many.
func (c *Cluster) reached(step, after *revision, of func(*evaluation) fingerprints) string {
	for _, was := range c.all {
		if of(was); !was.reads(step) {
			continue
		}
		if keys := of(was).changed(of(after.evaluate(was.deployment))); len(keys) > 0 {
			return keys[0].address + " " + was.label
		}
	}
	return ""
}

// sideEffect says what a whole edit does besides setting the cluster's network, or returns "".
func (c *Cluster) sideEffect(ours *evaluation, edited *revision) string {
	if len(edited.edits) == 0 {
		return ""
	}
	after := edited.evaluate(ours.deployment)
	if why := cmp.Or(c.wouldNotLast(edited), c.ownEffect(ours, after), refused(ours, after)); why != "" {
		return why
	}
	if other := cmp.Or(c.reached(edited, edited, (*evaluation).clusters), c.readElsewhere(edited)); other != "" {
		return sharedWith + other
	}
	return ""
}

// wouldNotLast says why one of an edit's files is not the source of its content, or returns "".
func (c *Cluster) wouldNotLast(edited *revision) string {
	return cmp.Or(xslices.Map(slices.Sorted(maps.Keys(edited.edits)), func(path string) string { return c.original.notSource(edited.edits[path].Path) })...)
}

// refused names a validation or a precondition that fails only after an edit, or returns "".
func refused(ours, after *evaluation) string {
	before, now := ours.refusals(), after.refusals()
	for _, key := range slices.Sorted(maps.Keys(now)) {
		if at := now[key]; before[key] == nil && at.in.foreign && !at.in.sealed.Has(at.in.dir) {
			return "a condition in " + at.in.download() + " rejects that value, so the module needs a new release first"
		} else if before[key] == nil {
			return fmt.Sprintf("the condition at %s rejects that value, and must change too", positionOf(at.Range))
		}
	}
	return ""
}

// ownEffect says what differs between two revisions of a deployment besides the cluster's network, or returns "".
func (c *Cluster) ownEffect(before, after *evaluation) string {
	newProfile := c.resource(c.original).lacksProfile()
	for _, key := range before.everything().changed(after.everything()) {
		in := after.root.at(key.address)
		ours := key.address == c.codeAddress || in != nil && in.is(patchType)
		switch name := strings.ReplaceAll(key.path, ".0.", "."); {
		case ours && (settingPath.MatchString(key.path) || key.path == profileBlock+".0" || newProfile && strings.HasPrefix(key.path, profileBlock)):
		case ours && in != nil && in.isAzapi() && emptyProfilePath.MatchString(key.path):
		case ours:
			return "the edit would also change the cluster's " + name
		case in != nil && in.isCluster():
			return sharedWith + key.address
		default:
			return key.effect()
		}
	}
	return ""
}

// effect says that an edit changes the argument, as a reason against it.
func (key argumentKey) effect() string {
	if key.path == "" {
		return "the edit would also change whether " + key.address + " exists"
	}
	return "the edit would also change the " + strings.ReplaceAll(key.path, ".0.", ".") + " of " + key.address
}

// emptyProfilePath matches what holds the settings in an azapi body, and is a leaf while it is empty.
var emptyProfilePath = lazyregexp.New(`^body(\.properties(\.networkProfile)?)?$`)

// readElsewhere names a resource of any type that an edit of values changes in another root, or returns "".
func (c *Cluster) readElsewhere(edited *revision) string {
	values := &revision{disk: edited.disk, edits: maps.Clone(edited.edits)}
	maps.DeleteFunc(values.edits, func(path string, _ safefile.Change) bool { return isCode(path) || c.inFolder(path) })
	for _, was := range c.neighbours {
		if len(values.edits) == 0 {
			break
		}
		for name := range was.root.locals {
			was.root.lookUp("local."+name, nil)
		}
		if was.unit != nil {
			was.unit.inputs()
		}
		if !was.reads(values) {
			continue
		}
		if keys := was.everything().changed(values.evaluate(was.deployment).everything()); len(keys) > 0 {
			return keys[0].address + " " + was.label
		}
	}
	return ""
}

// otherUser names another cluster that a block stands for, itself or as the call of its module, or returns "".
func (c *Cluster) otherUser(b *block) string {
	for _, e := range slices.Concat(c.ours[len(c.ours)-1:], c.all) {
		for in := range e.root.walkToClusters() {
			ours := e.deployment == c.chosen() && in.address() == c.codeAddress && !strings.Contains(c.codeAddress, "[*]")
			if own := in.own(); in.isCluster() && !in.is(patchType) && !ours && own != nil && own.real(own.block.at.Filename) == own.real(b.at.Filename) && own.block.address == b.address {
				return strings.TrimSpace(in.address() + " " + e.label)
			}
		}
	}
	return ""
}
