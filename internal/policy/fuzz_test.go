package policy

import (
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// FuzzManifests puts an odd value somewhere in a random cluster. Nothing may panic, and a fix must pass its own checks.
func FuzzManifests(f *testing.F) {
	for i, value := range []string{"null", "-1", "true", "[]", "[null]", "{}", `""`, `"*"`, `"${x}"`, `"::/0"`, `"!(a in {})"`, `"0:0"`, "1e99"} {
		f.Add(uint8(i), uint16(37*i), uint8(i), value)
	}
	migrations := randomMigrations(f)
	f.Fuzz(func(t *testing.T, seed uint8, leaf uint16, up uint8, value string) {
		m := migrations[int(seed)%len(migrations)]
		text := rapid.Custom(func(t *rapid.T) string { return generator{t}.cluster(m) }).Example(int(seed))
		objects, err := manifest.Read("in.yaml", strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		list := jsondoc.Array(xslices.Map(objects, func(o manifest.Object) jsondoc.Value { return o.Value })...)
		var paths []jsondoc.Path
		for path := range list.Leaves() {
			paths = append(paths, slices.Clone(path))
		}
		odd, err := jsondoc.Parse([]byte(value))
		if err != nil {
			odd = jsondoc.String(value)
		}
		path := paths[len(paths)-1-int(leaf)%len(paths)]
		text = list.WithPath(path[:max(1, len(path)-int(up%4))], odd).String()
		r, err := Run(t.Context(), Options{Migration: m, Paths: []string{"-"}}, Deps{Stdin: strings.NewReader(text), Progress: ui.NewWriter(io.Discard)})
		if err != nil {
			return
		}
		for _, found := range r.Findings {
			if strings.HasPrefix(found.Message, "No fix was made: the fix") {
				t.Errorf("%s with %s", found.Message, text)
			}
		}
	})
}
