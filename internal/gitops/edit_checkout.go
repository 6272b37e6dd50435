package gitops

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/xslices"
)

// checkout is all that is rendered in the Git checkout around a folder. Outside one, it is the
// nearest folder that has all the files that the folder's manifests are made of.
type checkout struct {
	root   string
	builds []*build
	loader *loader
	// users holds the builds that read each file, or would have, by its real path.
	users map[string][]*build
	// unrendered holds the objects of controllers whose folders are not rendered in full, or are elsewhere.
	unrendered []manifest.Object
}

func (d *Draft) around() *checkout {
	if d.checkout != nil {
		return d.checkout
	}
	d.checkout = readCheckout(d.root(), d.options)
	return d.checkout
}

// isWhole reports whether there is nothing around the folder.
func (d *Draft) isWhole() bool { return d.root() == safefile.RealPath(d.dir) }

func (d *Draft) root() string {
	root := safefile.RealPath(d.dir)
	for _, f := range d.Files {
		for f.SetAside == "" && !safefile.Within(f.Real, root) && root != filepath.Dir(root) {
			root = filepath.Dir(root)
		}
	}
	return cmp.Or(gitRoot(root), root)
}

// Checkout returns all that is rendered in the checkout around the folder, without an account of its files.
func (d *Draft) Checkout() *Repository { return d.around().repository() }

func (c *checkout) repository() *Repository {
	return &Repository{Deployments: xslices.Map(c.builds, func(b *build) Deployment { return b.Deployment })}
}

func readCheckout(root string, o Options) *checkout {
	l, builds, _ := load([]string{relative(safefile.RealPath("."), root)}, o) // It fails only for a path that does not exist.
	c := &checkout{root: root, builds: whole(builds), loader: l, users: map[string][]*build{}}
	key := func(o manifest.Object) [3]string { return [3]string{o.Kind(), o.Name(), o.Place(nil).File} }
	rendered := map[[3]string]bool{}
	for _, b := range xslices.Filter(c.builds, func(b *build) bool { return b.By.Exists() && len(b.failure) == 0 }) {
		rendered[key(b.By)] = true
	}
	for _, b := range c.builds {
		for _, f := range xslices.UniqueBy(slices.Concat(b.read, b.pending), func(f *file) string { return f.real }) {
			c.users[f.real] = append(c.users[f.real], b)
		}
		c.unrendered = append(c.unrendered, xslices.Filter(b.Objects, func(o manifest.Object) bool {
			return (controllerOf(o).Kind != "" || o.IsA(applicationSet)) && !rendered[key(o)]
		})...)
	}
	return c
}

// unrenderedUser returns the object of a controller that is not rendered and names a folder with a file of a build, or an absent one.
// One that names the folder where the build starts is taken for what applies that.
func (c *checkout) unrenderedUser(f *file, b *build) manifest.Object {
	return xslices.First(c.unrendered, func(o manifest.Object) bool {
		return slices.ContainsFunc(Folders(o), func(folder string) bool {
			dir := filepath.Join(c.root, folder)
			if b.entry != nil && safefile.Within(b.entry.real, dir) {
				return false
			}
			if k := c.loader.kustomizationIn(dir); k != nil {
				return slices.ContainsFunc(c.loader.closure(k), func(used *file) bool { return used.real == f.real })
			}
			return safefile.Within(f.real, dir)
		})
	})
}

// lendsVariables reports whether an object is a source of variables for a controller that is not rendered, but for one.
func (c *checkout) lendsVariables(source, by manifest.Object) bool {
	return slices.ContainsFunc(c.unrendered, func(o manifest.Object) bool {
		return o.Ref() != by.Ref() && o.Namespace() == by.Namespace() && slices.ContainsFunc(o.Get(substituteFrom).Items(), func(ref jsondoc.Value) bool {
			return ref.Get("kind").Text() == source.Kind() && ref.Get("name").Text() == source.Name()
		})
	})
}

// checkAround returns the checkout after a proposal, if each change there is one of those in the
// folder, seen from further out. What includes or applies the folder may make another subject of it.
func (d *Draft) checkAround(o Options, expected []change, carriers []manifest.Object) (*checkout, error) {
	before := d.around()
	after := readCheckout(before.root, o)
	if failures(after.builds) > failures(before.builds) {
		return nil, sharedError("other manifests in the checkout could not be rendered after the edit")
	}
	subject := sync.OnceValue(func() sets.Set[identity] { return identities(d.subject(after.repository())) })
	name := func(c change) [2]string { return [2]string{c.after.Kind(), c.after.Name()} }
	carrying, namesakes := identities(carriers), map[[2]string][]change{}
	for _, own := range expected {
		namesakes[name(own)] = append(namesakes[name(own)], own)
	}
	for _, c := range changesBetween(before.builds, after.builds) {
		i := slices.IndexFunc(namesakes[name(c)], func(own change) bool {
			return carrying.Has(identityOf(own.after.Object)) || c.after.build.Name == own.after.build.Name || subject().Has(identityOf(c.after.Object))
		})
		if i < 0 {
			return nil, wouldChange(c.object())
		}
		namesakes[name(c)] = slices.Delete(namesakes[name(c)], i, i+1)
	}
	return after, nil
}

// generatedMark matches the comment at the top of a file that a program writes.
var generatedMark = lazyregexp.New(`^(?:\s|---|#.*)*#.*DO NOT EDIT`)

// mayEdit returns an error for a file of a build that is not for people to edit, or is presumed to be shared with others.
func (d *Draft) mayEdit(f *file, b *build) error {
	users := d.around().users[f.real]
	switch unrendered := d.around().unrenderedUser(f, b); {
	case slices.ContainsFunc(f.objects, func(o manifest.Object) bool { return o.Has("sops") }):
		return fmt.Errorf("%s is encrypted with SOPS", f.path)
	case generatedMark.Match(f.data):
		return fmt.Errorf("%s is marked as generated (DO NOT EDIT)", f.path)
	case len(users) > 1:
		return sharedError(fmt.Sprintf("%s is shared by %s and %s", f.path, users[0].Name, users[1].Name))
	case len(users) == 1 && slices.ContainsFunc(users[0].pending, func(used *file) bool { return used.real == f.real }):
		return sharedError(fmt.Sprintf("%s is used by %s, which cannot be rendered", f.path, users[0].Name))
	case unrendered.Exists():
		return sharedError(fmt.Sprintf("%s is applied by the %s, which akshift cannot render", f.path, unrendered.Ref()))
	case !safefile.Within(f.real, safefile.RealPath(d.dir)) && (!b.By.Exists() || !safefile.Within(f.real, b.dir)):
		return sharedError(fmt.Sprintf("%s is outside %s, so other clusters may use it", f.path, d.dir))
	}
	return nil
}
