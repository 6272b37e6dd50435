package yamledit_test

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/manifest/yamledit"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/testenv"
)

// patched returns a text whose last document has a JSON merge patch.
func patched(source, patch string) (string, error) {
	text, err := yamledit.Parse([]byte(source))
	if err != nil {
		return "", err
	}
	last := len(text.Documents) - 1
	if text, err = text.Update(last, text.Documents[last].Merge(jsondoc.MustParse(patch))); err != nil {
		return "", err
	}
	return string(text.Source), nil
}

func TestUpdate(t *testing.T) {
	for name, tc := range map[string]struct{ source, patch, want string }{
		"quotes stay":          {"a: 'x' # one\nb: \"x\"\nc: x\n", `{"a": "it's", "b": "z", "c": "z"}`, "a: 'it''s' # one\nb: \"z\"\nc: z\n"},
		"text stays text":      {"a: x\nb: x\nc: 10m\n", `{"a": "1.30", "b": "no", "c": "5m"}`, "a: \"1.30\"\nb: \"no\"\nc: 5m\n"},
		"a number":             {"a: \"1\"\n", `{"a": 2}`, "a: 2\n"},
		"a key with no value":  {"a:\nb: # none\nc: 1\n", `{"a": 1, "b": {"x": 1}}`, "a: 1\n# none\nb:\n  x: 1\nc: 1\n"},
		"a folded scalar":      {"a: one\n  two # end\nb: 1\n", `{"a": "z"}`, "a: z # end\nb: 1\n"},
		"a block of text":      {"a: |- # why\n    x # text\n\n    y\n\nb: 1\n", `{"a": "x # text\n\nz"}`, "a: |- # why\n    x # text\n\n    z\n\nb: 1\n"},
		"sorted keys":          {"a: 1 # one\n# three\nc: 3\n", `{"b": 2}`, "a: 1 # one\nb: 2\n# three\nc: 3\n"},
		"other keys":           {"z: 1\nc: 3\n\n# end\n", `{"b": 2}`, "z: 1\nc: 3\nb: 2\n\n# end\n"},
		"a wide indentation":   {"a:\n    b: 1\n", `{"c": {"d": {"e": 1}}}`, "a:\n    b: 1\nc:\n    d:\n        e: 1\n"},
		"compact lists":        {"a:\n- 1\n- 3\n", `{"a": [0, 1, 2, 3], "b": [1]}`, "a:\n- 0\n- 1\n- 2\n- 3\nb:\n- 1\n"},
		"an item goes":         {"a:\n  - 1 # one\n  - 2\n  - 3 # three\n", `{"a": [3]}`, "a:\n  # one\n  - 3 # three\n"},
		"a block goes":         {"a: # one\n  # two\n  b: '#' # three\nc: 1\n", `{"a": null}`, "# one\n# two\n# three\nc: 1\n"},
		"the key after a dash": {"l:\n- a: 1\n  b: 2\n", `{"l": [{"b": 2}]}`, "l:\n- b: 2\n"},
		"the last line":        {"a: 1\nb: 2", `{"b": null}`, "a: 1"},
		"flow":                 {"a: {x: 1, z: [p, q]}\nb: {}\n", `{"a": {"x": null, "z": ["p"], "w": {"k": "v"}}, "b": {"k": 1}}`, "a: {z: [p], w: {k: v}}\nb:\n  k: 1\n"},
		"flow over lines":      {"a: [\n  p, # one\n  q # two\n]\n", `{"a": ["p", "r", "q", "s"]}`, "a: [\n  p, # one\n  r,\n  q, # two\n  s\n]\n"},
		"JSON":                 {"{\n\t\"a\": \"x\",\n\t\"b\": 1\n}\n", `{"b": null, "c": {"d": "e"}}`, "{\n\t\"a\": \"x\",\n\t\"c\": {\n\t\t\"d\": \"e\"\n\t}\n}\n"},
		"Windows":              {"\ufeffä: ö # ü\r\nb: 1\r\nc: 1\r\n", `{"ä": "x", "b": null, "d": {"e": 1}}`, "\ufeffä: x # ü\r\nc: 1\r\nd:\r\n  e: 1\r\n"},
		"documents":            {"---\na: 1\n---\n# none\n--- # two\na: 1\n...\n", `{"a": 2}`, "---\na: 1\n---\n# none\n--- # two\na: 2\n...\n"},
		"a style from above":   {"a:\n    b: 1\n---\nc: 1\n", `{"d": {"e": 1}}`, "a:\n    b: 1\n---\nc: 1\nd:\n    e: 1\n"},
		"an anchor above":      {"a: &v x\n---\nb: *v\nc: 1\n", `{"c": 2}`, "a: &v x\n---\nb: *v\nc: 2\n"},
		"an anchor for both":   {"a: &v x\nb: *v\n", `{"a": "z", "b": "z"}`, "a: &v z\nb: *v\n"},
		"an anchor for one":    {"a: &v x\nb: *v\n", `{"a": "z"}`, "a: &v z\nb: x\n"},
		"a merge":              {"a: &m\n  k: 1\nb:\n  <<: *m\n", `{"b": {"k": 2}}`, "a: &m\n  k: 1\nb:\n  <<: *m\n  k: 2\n"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := patched(tc.source, tc.patch)
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Error(err, diff)
			}
		})
	}
}

func TestUpdateRefuses(t *testing.T) {
	for name, tc := range map[string]struct{ source, patch string }{
		"to remove an anchor in use": {"a: &v x\nb: *v\n", `{"a": null}`},
		"to remove a merged key":     {"a: &m {k: 1}\nb: {<<: *m, l: 2}\n", `{"b": {"k": null}}`},
		"UTF-16":                     {"\xff\xfea\x00:\x00 \x001\x00", `{"a": 2}`},
		"carriage returns alone":     {"a: 1\rb: 1\r", `{"b": 2}`},
	} {
		if got, err := patched(tc.source, tc.patch); !errors.Is(err, yamledit.ErrLayout) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func values(depth int) *rapid.Generator[jsondoc.Value] {
	scalars := rapid.Map(rapid.SampledFrom([]string{`1`, `true`, `"x"`, `"a: b, #c"`, `"1.30"`, `""`, `"l1\nl2"`, `"ü'\""`}), jsondoc.MustParse)
	if depth == 0 {
		return scalars
	}
	lists := rapid.Map(rapid.SliceOfN(values(depth-1), 0, 3), func(items []jsondoc.Value) jsondoc.Value { return jsondoc.Array(items...) })
	return rapid.OneOf(scalars, lists, mappings(depth-1))
}

func mappings(depth int) *rapid.Generator[jsondoc.Value] {
	return rapid.Map(rapid.MapOfN(rapid.SampledFrom([]string{"a", "b", "name", "x/y", "on"}), values(depth), 1, 4), jsondoc.Object)
}

func TestAnyDocumentBecomesAnyOtherAndKeepsItsComments(t *testing.T) {
	comments := regexp.MustCompile(`# (above|beside) \d+\.`)
	testenv.Property(t, func(t *rapid.T) {
		from, to := mappings(3).Draw(t, "from"), mappings(3).Draw(t, "to")
		source := string(testenv.Commented([]safefile.File{{Data: manifest.YAML(from)}})[0].Data)
		source = rapid.SampledFrom([]string{source, strings.ReplaceAll(source, "\n", "\r\n"), from.String(), "# above 0.\n" + from.String()}).Draw(t, "source")
		text, err := yamledit.Parse([]byte(source))
		if err == nil {
			text, err = text.Update(0, to)
		}
		if err != nil {
			t.Fatalf("%v:\n%s\n%s", err, source, to)
		}
		if got, err := manifest.Read("", strings.NewReader(string(text.Source))); err != nil || !got[0].Equal(to) {
			t.Fatalf("%v:\n%s", err, text.Source)
		}
		for _, comment := range comments.FindAllString(source, -1) {
			if !strings.Contains(string(text.Source), comment) {
				t.Fatalf("%q is lost from\n%s\nin\n%s", comment, source, text.Source)
			}
		}
	})
}
