package gitops

import (
	"cmp"
	"errors"
	"iter"
	"maps"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/manifest/yamledit"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/xslices"
)

// Draft is a folder of manifests with edits that are not written yet.
//
// It lists the places where a person might make an edit, and keeps the first for which rendering
// again gives the value and changes nothing else. So a gap in that list costs an edit, and cannot make a wrong one.
type Draft struct {
	// Repository is the folder as the edits so far leave it.
	*Repository
	dir     string
	options Options
	subject Subject
	edits   edits
	// texts holds the last version of each file that was parsed for an edit, by its real path.
	texts map[string]*yamledit.Text
	// checkout is the same for all that is around the folder. It is read on first use.
	checkout *checkout
}

// edits holds the changes of files by their real paths.
type edits map[string]safefile.Change

// newIn returns the files that the edits add to a real folder.
func (e edits) newIn(dir string) []string {
	added := xslices.Filter(slices.Collect(maps.Keys(e)), func(name string) bool { return e[name].Old == nil && filepath.Dir(name) == dir })
	slices.Sort(added)
	return added
}

func (l *loader) isFile(name string) bool { return l.edits[name].New != nil || safefile.IsFile(name) }

// Refusal is an edit that is left to the user.
type Refusal struct {
	manifest.Edit
	// At is where the value is written, or would be.
	At manifest.Place
	// Why says in a sentence what Err does.
	Why string
	Err error
	// Shared is set if the obstacle is that others use that place too.
	Shared bool
}

// Subject returns the objects of a repository that are about the thing whose manifests are edited, such as one cluster.
type Subject func(*Repository) []manifest.Object

// NewDraft reads a folder or a file.
func NewDraft(dir string, o Options, subject Subject) (*Draft, error) {
	o.Cache = cmp.Or(o.Cache, new(Cache))
	r, err := Load([]string{dir}, o)
	if err != nil {
		return nil, err
	}
	o.Warner = nil // Once is enough.
	return &Draft{Repository: r, dir: dir, options: o, subject: subject, edits: edits{}, texts: map[string]*yamledit.Text{}}, nil
}

// Changes returns the edits so far, for [safefile.Apply].
func (d *Draft) Changes() []safefile.Change {
	changes := xslices.Filter(slices.Collect(maps.Values(d.edits)), func(c safefile.Change) bool { return !slices.Equal(c.Old, c.New) })
	slices.SortFunc(changes, func(a, b safefile.Change) int { return cmp.Compare(a.Path, b.Path) })
	return changes
}

// Set gives fields of rendered objects new values, and returns the edits that it could not make.
func (d *Draft) Set(wanted ...manifest.Edit) (refused []Refusal) {
	wanted = xslices.Filter(wanted, func(e manifest.Edit) bool { return !d.shows(e) })
	refused = d.setSome(wanted, wanted)
	if len(refused) > 0 && len(refused) < len(wanted) { // What was made may have cleared the way.
		return d.Set(xslices.Map(refused, func(r Refusal) manifest.Edit { return r.Edit })...)
	}
	return refused
}

// fewEdits is how many are tried one by one. Each try renders the folder, which for a fleet takes seconds.
const fewEdits = 16

// setSome makes some of all the edits that are wanted.
func (d *Draft) setSome(some, all []manifest.Edit) (refused []Refusal) {
	if len(some) > 1 && d.setAtOnce(some, all) {
		return nil
	}
	if half := len(some) / 2; len(some) > fewEdits {
		refused = d.setSome(some[:half], all)
		return append(refused, d.setSome(some[half:], all)...)
	}
	for _, e := range some {
		if d.shows(e) { // One variable may have served several.
			continue
		}
		if err := d.set(e, all); err != nil {
			refused = append(refused, Refuse(e, err))
		}
	}
	return refused
}

// Refuse returns the refusal of an edit for a reason.
func Refuse(e manifest.Edit, err error) Refusal {
	_, shared := errors.AsType[sharedError](err)
	return Refusal{Edit: e, At: e.Object.Place(e.Path), Why: "akshift cannot edit it: " + err.Error() + ".", Err: err, Shared: shared}
}

var (
	errNoPlace  = errors.New("no edit that it tried gives the field this value")
	errVariable = errors.New("the value comes from a variable that the manifests do not set")
)

// setAtOnce takes the first place for each edit, and renders once. That nearly always does.
func (d *Draft) setAtOnce(wanted, allowed []manifest.Edit) bool {
	all := proposal{edits: d.edits}
	for _, e := range wanted {
		p, found := firstOf(d.search(all).proposals(e))
		if !found {
			return false
		}
		all = p
	}
	return d.accept(all, goal{required: wanted, allowed: allowed}) == nil
}

func firstOf(proposals iter.Seq2[proposal, error]) (proposal, bool) {
	for p, err := range proposals {
		if err == nil {
			return p, true
		}
	}
	return proposal{}, false
}

func (d *Draft) set(e manifest.Edit, all []manifest.Edit) error {
	return d.acceptFirst(d.search(proposal{edits: d.edits}).proposals(e), goal{required: []manifest.Edit{e}, allowed: all})
}

// acceptFirst keeps the first proposal that reaches a goal. Otherwise it says what is wrong with the first.
func (d *Draft) acceptFirst(proposals iter.Seq2[proposal, error], g goal) (first error) {
	for p, err := range proposals {
		if err == nil {
			err = d.accept(p, g)
		}
		if err == nil {
			return nil
		}
		first = cmp.Or(first, err)
	}
	return cmp.Or(first, errNoPlace)
}

// shows reports whether the rendered object has an edit's value.
func (r *Repository) shows(e manifest.Edit) bool {
	o := r.find(e.Object)
	return o.Exists() && equivalent(o.At(e.Path), e.Value)
}

// located is a rendered object, with its build and its index there.
type located struct {
	manifest.Object
	build *build
	index int
}

func (r *Repository) find(o manifest.Object) located {
	if r.rendered == nil {
		r.rendered = map[identity]located{}
		for _, b := range slices.Backward(r.builds) { // The first of two wins.
			for i, o := range slices.Backward(b.Objects) {
				r.rendered[identityOf(o)] = located{o, b, i}
			}
		}
	}
	return r.rendered[identityOf(o)]
}

// identity is the same for an object before and after an edit.
type identity struct {
	scope string
	ref   kube.Ref
}

func identityOf(o manifest.Object) identity { return identity{o.Scope, o.Ref()} }

func identities(objects []manifest.Object) sets.Set[identity] {
	return sets.New(xslices.Map(objects, identityOf)...)
}

// same reports whether two objects are one, before and after an edit.
func same(a, b manifest.Object) bool { return identityOf(a) == identityOf(b) }
