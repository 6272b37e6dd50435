package source

import "testing"

func TestAddressPatterns(t *testing.T) {
	for _, tc := range []struct {
		pattern, address string
		is, within       bool
	}{
		{"module.a", "module.a", true, true},
		{"module.a", "module.a.b.c", false, true},
		{"module.a", "module.ab", false, false},
		{"module.a[*]", `module.a["x"]`, true, true},
		{"module.a[*]", `module.a["x]y"].b.c`, false, true},
		{"module.a[*]", "module.a", false, false},
		{"module.a[*]", "module.ab[0]", false, false},
		{"module.a[*].b.c[*]", "module.a[0].b.c[1]", true, true},
		{"module.a[*].b.c", "module.a[0].b.d", false, false},
	} {
		if is, within := mayBe(tc.pattern, tc.address), mayBeWithin(tc.address, tc.pattern); is != tc.is || within != tc.within {
			t.Errorf("%s may be %s: %t, and within it: %t; want %t and %t", tc.address, tc.pattern, is, within, tc.is, tc.within)
		}
	}
}
