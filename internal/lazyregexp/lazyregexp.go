// Package lazyregexp compiles a regular expression when it is first used. Package-level patterns use it,
// since every command would otherwise compile those of all the others before it starts.
package lazyregexp

import (
	"regexp"
	"sync"
	"testing"
)

// Regexp has those methods of [regexp.Regexp] that akshift uses.
type Regexp struct {
	expr     string
	compiled func() *regexp.Regexp
}

// New is a lazy [regexp.MustCompile]. In a test it compiles at once, so that no invalid pattern is released.
func New(expr string) *Regexp {
	re := &Regexp{expr, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })}
	if testing.Testing() {
		re.compiled()
	}
	return re
}

// String returns the pattern, without compiling it.
func (re *Regexp) String() string { return re.expr }

// Match calls [regexp.Regexp.Match].
func (re *Regexp) Match(b []byte) bool { return re.compiled().Match(b) }

// MatchString calls [regexp.Regexp.MatchString].
func (re *Regexp) MatchString(s string) bool { return re.compiled().MatchString(s) }

// Find calls [regexp.Regexp.Find].
func (re *Regexp) Find(b []byte) []byte { return re.compiled().Find(b) }

// FindIndex calls [regexp.Regexp.FindIndex].
func (re *Regexp) FindIndex(b []byte) []int { return re.compiled().FindIndex(b) }

// FindSubmatch calls [regexp.Regexp.FindSubmatch].
func (re *Regexp) FindSubmatch(b []byte) [][]byte { return re.compiled().FindSubmatch(b) }

// FindString calls [regexp.Regexp.FindString].
func (re *Regexp) FindString(s string) string { return re.compiled().FindString(s) }

// FindStringSubmatch calls [regexp.Regexp.FindStringSubmatch].
func (re *Regexp) FindStringSubmatch(s string) []string {
	return re.compiled().FindStringSubmatch(s)
}

// FindStringSubmatchIndex calls [regexp.Regexp.FindStringSubmatchIndex].
func (re *Regexp) FindStringSubmatchIndex(s string) []int {
	return re.compiled().FindStringSubmatchIndex(s)
}

// FindAllIndex calls [regexp.Regexp.FindAllIndex].
func (re *Regexp) FindAllIndex(b []byte, n int) [][]int { return re.compiled().FindAllIndex(b, n) }

// FindAllSubmatch calls [regexp.Regexp.FindAllSubmatch].
func (re *Regexp) FindAllSubmatch(b []byte, n int) [][][]byte {
	return re.compiled().FindAllSubmatch(b, n)
}

// FindAllString calls [regexp.Regexp.FindAllString].
func (re *Regexp) FindAllString(s string, n int) []string {
	return re.compiled().FindAllString(s, n)
}

// FindAllStringIndex calls [regexp.Regexp.FindAllStringIndex].
func (re *Regexp) FindAllStringIndex(s string, n int) [][]int {
	return re.compiled().FindAllStringIndex(s, n)
}

// FindAllStringSubmatch calls [regexp.Regexp.FindAllStringSubmatch].
func (re *Regexp) FindAllStringSubmatch(s string, n int) [][]string {
	return re.compiled().FindAllStringSubmatch(s, n)
}

// FindAllStringSubmatchIndex calls [regexp.Regexp.FindAllStringSubmatchIndex].
func (re *Regexp) FindAllStringSubmatchIndex(s string, n int) [][]int {
	return re.compiled().FindAllStringSubmatchIndex(s, n)
}

// ReplaceAllLiteral calls [regexp.Regexp.ReplaceAllLiteral].
func (re *Regexp) ReplaceAllLiteral(src, repl []byte) []byte {
	return re.compiled().ReplaceAllLiteral(src, repl)
}

// ReplaceAllString calls [regexp.Regexp.ReplaceAllString].
func (re *Regexp) ReplaceAllString(src, repl string) string {
	return re.compiled().ReplaceAllString(src, repl)
}

// ReplaceAllStringFunc calls [regexp.Regexp.ReplaceAllStringFunc].
func (re *Regexp) ReplaceAllStringFunc(src string, repl func(string) string) string {
	return re.compiled().ReplaceAllStringFunc(src, repl)
}

// Split calls [regexp.Regexp.Split].
func (re *Regexp) Split(s string, n int) []string { return re.compiled().Split(s, n) }
