// Package xslices holds what package slices lacks. No function changes or shares its input, and
// none returns a nil slice, which JSON would show as null.
package xslices

import (
	"slices"
	"strings"
)

// Map returns f of each item.
func Map[E, R any](items []E, f func(E) R) []R {
	results := make([]R, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

// FlatMap returns, one after the other, the slices that f makes of each item.
func FlatMap[S ~[]R, E, R any](items []E, f func(E) S) S {
	results := S{}
	for _, item := range items {
		results = append(results, f(item)...)
	}
	return results
}

// Filter returns the items that match.
func Filter[S ~[]E, E any](items S, match func(E) bool) S {
	kept := S{}
	for _, item := range items {
		if match(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Unique returns the items without their repeats, in order.
func Unique[E comparable](items []E) []E {
	const few = 16 // Up to here, comparing each pair costs less than hashing each item.
	if len(items) > few {
		return UniqueBy(items, func(item E) E { return item })
	}
	kept := make([]E, 0, len(items))
	for _, item := range items {
		if !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// UniqueBy returns the first item with each key, in order.
func UniqueBy[E any, K comparable](items []E, key func(E) K) []E {
	seen := map[K]int{}
	return Filter(items, func(item E) bool { k := key(item); seen[k]++; return seen[k] == 1 })
}

// Find returns the first item that matches, if any does.
func Find[E any](items []E, match func(E) bool) (item E, found bool) {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i], true
	}
	return item, false
}

// First is [Find] for a type whose zero value means none.
func First[E any](items []E, match func(E) bool) E {
	item, _ := Find(items, match)
	return item
}

// Sum adds f of each item up.
func Sum[E any](items []E, f func(E) int) (sum int) {
	for _, item := range items {
		sum += f(item)
	}
	return sum
}

// Join is [strings.Join] for any type of string.
func Join[E ~string](words []E, separator string) string {
	return strings.Join(Map(words, func(word E) string { return string(word) }), separator)
}
