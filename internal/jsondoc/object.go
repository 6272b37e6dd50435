package jsondoc

import (
	"slices"
	"strings"
)

// Member is a field of an object. An object is a slice of them, sorted by key: for the few dozen
// keys of a document, that is smaller than a map, and faster to build, copy and walk in order.
type Member struct {
	Key   string
	Value Value
}

// Object returns an object of the fields.
func Object(fields map[string]Value) Value {
	members := make([]Member, 0, len(fields))
	for key, field := range fields {
		members = append(members, Member{key, field})
	}
	return ObjectOf(members...)
}

// ObjectOf returns an object of members whose keys all differ. It takes ownership of the slice.
func ObjectOf(members ...Member) Value {
	slices.SortFunc(members, func(a, b Member) int { return strings.Compare(a.Key, b.Key) })
	return sortedObject(members)
}

// search returns where key is among the members, or where it would go.
func search(members []Member, key string) (int, bool) {
	return slices.BinarySearchFunc(members, key, func(m Member, key string) int { return strings.Compare(m.Key, key) })
}

// scanned is the size of object up to which a scan, which mostly compares lengths, beats a binary search.
const scanned = 64

// searchFold returns where key is among the members, or else the first that differs from it
// only in letter case, or else -1.
func searchFold(members []Member, key string) int {
	if len(members) > scanned {
		if i, found := search(members, key); found {
			return i
		}
	}
	folded := -1
	for i := range members {
		switch k := members[i].Key; {
		case len(k) != len(key):
		case k == key:
			return i
		case folded < 0 && strings.EqualFold(k, key):
			folded = i
		}
	}
	return folded
}
