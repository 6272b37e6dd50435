package jsondoc_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/jsondoc"
)

func TestParseKeepsEverything(t *testing.T) {
	const text = `{"a":[1.50,12345678901234567890,null],"b":{},"c":"<é&>"}`
	if got := jsondoc.MustParse(text).String(); got != text {
		t.Errorf("got %s, want %s", got, text)
	}
}

func TestParseRefuses(t *testing.T) {
	for _, text := range []string{``, `{`, `{} {}`, `{}]`, `{a: 1}`} {
		if v, err := jsondoc.Parse([]byte(text)); err == nil {
			t.Errorf("Parse(%q) = %s, want an error", text, v)
		}
	}
}

func TestGet(t *testing.T) {
	v := jsondoc.MustParse(`{"pools":[{"osSKU":"Ubuntu"}],"Env":1,"ENV":2,"env":3,"7":"seven"}`)
	for path, want := range map[string]string{
		"pools.0.osSKU": `"Ubuntu"`,
		"POOLS.0.ossku": `"Ubuntu"`,
		"Env":           `1`, // the exact spelling wins
		"eNv":           `2`, // and otherwise the first in sorted order
		"7":             `"seven"`,
		"pools.1":       `null`,
		"pools.-1":      `null`,
		"env.deeper":    `null`,
	} {
		if got := v.Get(path).String(); got != want {
			t.Errorf("Get(%q) = %s, want %s", path, got, want)
		}
	}
}

func TestEdit(t *testing.T) {
	const before = `{"a":{"B":1},"list":[1,2]}`
	for _, tt := range []struct{ name, path, value, want string }{
		{"keeps a key's spelling", "A.b", `2`, `{"a":{"B":2},"list":[1,2]}`},
		{"makes objects on the way", "x.y", `true`, `{"a":{"B":1},"list":[1,2],"x":{"y":true}}`},
		{"replaces an item", "list.1", `3`, `{"a":{"B":1},"list":[1,3]}`},
		{"removes a field", "a.b", `null`, `{"a":{},"list":[1,2]}`},
		{"removes nothing", "x.y", `null`, before},
		{"replaces the whole", "", `1`, `1`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			v := jsondoc.MustParse(before)
			if got := v.With(tt.path, jsondoc.MustParse(tt.value)).String(); got != tt.want {
				t.Errorf("got %s, want %s", got, tt.want)
			}
			if v.String() != before {
				t.Errorf("the original became %s", v)
			}
		})
	}
}

func TestIsZero(t *testing.T) {
	for text, want := range map[string]bool{
		`null`: true, `""`: true, `0`: true, `false`: true, `{"a":[{"b":false}]}`: true,
		`"x"`: false, `0.5`: false, `{"a":[{"b":true}]}`: false,
		`0.0`: true, `"false"`: false, `"0"`: false, `["0"]`: false, `{"a":"False"}`: false,
	} {
		if got := jsondoc.MustParse(text).IsZero(); got != want {
			t.Errorf("%s: IsZero() = %t, want %t", text, got, want)
		}
	}
}

func TestEqual(t *testing.T) {
	for _, tt := range []struct {
		a, b string
		want bool
	}{
		{`{"a":[1],"b":2}`, `{"b":2,"a":[1]}`, true},
		{`{"a":1}`, `{"A":1}`, false},
		{`1`, `"1"`, false},
		{`[1,2]`, `[2,1]`, false},
		{`[]`, `{}`, false},
	} {
		if got := jsondoc.MustParse(tt.a).Equal(jsondoc.MustParse(tt.b)); got != tt.want {
			t.Errorf("%s.Equal(%s) = %t, want %t", tt.a, tt.b, got, tt.want)
		}
	}
}

func ExampleValue_Leaves() {
	for path, leaf := range jsondoc.MustParse(`{"zones":["1","2"],"tags":{}}`).Leaves() {
		fmt.Println(path, leaf)
	}
	// Output:
	// tags {}
	// zones.0 "1"
	// zones.1 "2"
}

func ExampleValue_Rewrite() {
	v := jsondoc.MustParse(`{"pools":[{"name":"apps","mode":"User","count":null}]}`)
	fmt.Println(v.Rewrite(func(path jsondoc.Path, leaf jsondoc.Value) jsondoc.Value {
		if path.HasPrefix(jsondoc.Split("pools.*.name")) {
			return jsondoc.String(strings.ToUpper(leaf.Text()))
		}
		return leaf
	}))
	// Output: {"pools":[{"mode":"User","name":"APPS"}]}
}

// FuzzParse holds the parser against package json.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"a": [1, -2.5e3, true, null, {}, []], "a\"\\": "\u00e9\ud83d\n", "b": false}`, " 7 ", "\"\xff\"", `{"a":1,"a":2}`, "[1,]", "{} {}"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := jsondoc.Parse(data)
		if (err == nil) != json.Valid(data) {
			t.Fatalf("the error is %v", err)
		}
		decode := func(text string) (tree any) {
			dec := json.NewDecoder(strings.NewReader(text))
			dec.UseNumber()
			_ = dec.Decode(&tree)
			return tree
		}
		if err == nil && !reflect.DeepEqual(decode(v.String()), decode(string(data))) {
			t.Errorf("got %s", v)
		}
	})
}

func TestAnEditThatChangesNothingSharesTheDocument(t *testing.T) {
	const text = `{"a":{"b":[1,{"c":"x"}]},"d":true}`
	v := jsondoc.MustParse(text)
	kept := v.Rewrite(func(_ jsondoc.Path, leaf jsondoc.Value) jsondoc.Value { return leaf })
	if !kept.Same(v) || !v.With("d", jsondoc.Bool(true)).Same(v) {
		t.Error("the document was copied")
	}
	edited := v.With("d", jsondoc.String("true"))
	if edited.Same(v) || !edited.Get("a").Same(v.Get("a")) || v.Same(jsondoc.MustParse(text)) {
		t.Errorf("%s shares the wrong parts with %s", edited, v)
	}
}

func TestGetInALargeObject(t *testing.T) {
	fields := jsondoc.Fields{}
	for i := range 500 {
		fields[fmt.Sprint("Key", i)] = jsondoc.Int(i)
	}
	v := jsondoc.Object(fields)
	if v.Get("Key77").Int() != 77 || v.Get("key499").Int() != 499 || v.Get("Key500").Exists() || v.Has("key1") {
		t.Errorf("wrong look-ups in %s", v)
	}
}
