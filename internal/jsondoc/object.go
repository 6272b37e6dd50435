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

// find returns where key is among the members, or -1.
func find(members []Member, key string) int {
	if len(members) <= scanned {
		return slices.IndexFunc(members, func(m Member) bool { return m.Key == key })
	}
	if i, found := search(members, key); found {
		return i
	}
	return -1
}

// search returns where key is among the members, or where it would go.
func search(members []Member, key string) (int, bool) {
	return slices.BinarySearchFunc(members, key, func(m Member, key string) int { return strings.Compare(m.Key, key) })
}

// scanned is the size of object up to which a scan, which mostly compares lengths, beats a binary search.
const scanned = 64

// findFold is [find], or else finds the first key that differs only in letter case.
func findFold(members []Member, key string) int {
	if i := find(members, key); i >= 0 {
		return i
	}
	return slices.IndexFunc(members, func(m Member) bool { return len(m.Key) == len(key) && strings.EqualFold(m.Key, key) })
}
