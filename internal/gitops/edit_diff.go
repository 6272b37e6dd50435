package gitops

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/manifest/yamledit"
	"github.com/akshift/akshift/internal/xslices"
)

// Diff returns the edits so far as a unified diff with no secret in it.
func (d *Draft) Diff() string {
	var diff strings.Builder
	for _, c := range d.Changes() {
		name, secrets := filepath.ToSlash(c.Path), slices.Concat(secretsIn(c.Old, false), secretsIn(c.New, false))
		now := variableValues(c.New)
		unchanged := xslices.Filter(variableValues(c.Old), func(value string) bool { return slices.Contains(now, value) })
		from := name
		if c.Old == nil {
			from = "/dev/null"
		}
		for line := range strings.Lines(udiff.Unified(from, name, string(c.Old), string(c.New))) {
			diff.WriteString(redacted(line, secrets, unchanged))
		}
	}
	return diff.String()
}

const hidden = "(sensitive value)"

// redacted returns a line of a diff without the secrets, which are single lines. Any variable may be
// one too, so their values go from the lines of context, and from beside the one that changes in a flow collection.
func redacted(line string, secrets, variables []string) string {
	if strings.HasPrefix(line, "@@") || strings.HasPrefix(line, "+++ ") || strings.HasPrefix(line, "--- ") {
		return line
	}
	mark, text := line[:1], line[1:]
	for _, secret := range secrets {
		// A short one is hidden only where it is a whole value, as it may be a part of any word.
		if len(secret) >= 4 {
			text = strings.ReplaceAll(text, secret, hidden)
		} else {
			text = withoutValue(text, secret)
		}
	}
	if mark == " " || strings.ContainsAny(text, "{[") {
		for _, value := range variables {
			text = withoutValue(text, value)
		}
	}
	return mark + aks.RedactText(comment.ReplaceAllStringFunc(text, redactedComment))
}

// withoutValue hides a text where it is a whole value.
func withoutValue(line, value string) string {
	if !strings.Contains(line, value) {
		return line
	}
	return regexp.MustCompile(`((?:^|[-:=,\[])\s*["']?)`+regexp.QuoteMeta(value)+`(["']?\s*(?:[,\]}#]|$))`).ReplaceAllString(line, "${1}"+hidden+"${2}")
}

var (
	comment = lazyregexp.New(`(?:^|\s)#[^\r\n]*`)
	// assignment matches a name and its value, and loneAssignment a comment that has nothing else.
	assignment     = lazyregexp.New(`([\w.-]+)(["']?(?::\s+|\s*=\s*))("[^"]*"|'[^']*'|[^\s,{}\[\]]+)`)
	loneAssignment = lazyregexp.New(`^[\s#-]*["']?` + assignment.String() + `\s*(?:#.*)?$`)
)

// redactedComment hides the values that look like secrets, and that of a line which is commented out, as that may be a Secret's.
func redactedComment(text string) string {
	lone := loneAssignment.MatchString(text)
	return assignment.ReplaceAllStringFunc(text, func(found string) string {
		if parts := assignment.FindStringSubmatch(found); lone || looksSecret(parts[1], jsondoc.String(parts[3])) {
			return parts[1] + parts[2] + hidden
		}
		return found
	})
}

// variablePointer matches the path of an operation of a JSON patch that sets variables.
var variablePointer = lazyregexp.New(`^/(?:data|spec/postBuild)\b`)

// variableValues returns the lines of each value in a file that Flux may take for a variable, the longest first.
func variableValues(source []byte) (lines []string) {
	assigned := func(entry string) []string {
		_, value, _ := strings.Cut(entry, "=")
		return trimmedLines(value)
	}
	text, err := yamledit.Parse(source)
	if err != nil || isPlainFile(text) {
		return longestFirst(xslices.FlatMap(trimmedLines(string(source)), assigned))
	}
	var maps []string // Those of ConfigMaps, which come before their own fields.
	values := text.Scalars(func(key string, v jsondoc.Value) bool {
		if v.Get("kind").Is(kube.ConfigMap.Kind) {
			maps = append(maps, v.Get("data").String())
		}
		switch key {
		case "patch":
			lines = append(lines, variableValues([]byte(v.Text()))...)
		case "literals":
			lines = append(lines, xslices.FlatMap(v.Texts(), assigned)...)
		}
		if variablePointer.MatchString(v.Get("path").Text()) {
			for _, leaf := range v.Get("value").Leaves() {
				lines = append(lines, trimmedLines(leaf.Text())...)
			}
		}
		return key == "substitute" || key == "data" && slices.Contains(maps, v.String())
	})
	return longestFirst(append(lines, xslices.FlatMap(values, trimmedLines)...))
}

// isPlainFile reports whether a text is one of variables, or a script.
func isPlainFile(text *yamledit.Text) bool {
	return len(text.Documents) == 1 && text.Documents[0].Type() == jsondoc.TypeString
}

func longestFirst(lines []string) []string {
	slices.SortStableFunc(lines, func(a, b string) int { return len(b) - len(a) })
	return lines
}

// secretsIn returns the lines of each value of a Secret in a file or in a patch, and of each that looks like a secret, the longest first.
func secretsIn(source []byte, inSecret bool) (lines []string) {
	text, err := yamledit.Parse(source)
	if err != nil || isPlainFile(text) {
		return xslices.Filter(trimmedLines(string(source)), func(line string) bool { return looksSecret("", jsondoc.String(line)) })
	}
	var values []string // Those of Secrets, which come before their own fields.
	found := text.Scalars(func(key string, v jsondoc.Value) bool {
		if v.Get("kind").Is(kube.Secret.Kind) {
			values = append(values, v.Get("data").String(), v.Get("stringData").String())
		}
		if patch := v.Get("patch").Text() + v.Text(); v.Has("patch") || key != "patch" && strings.Contains(patch, "\n") {
			lines = append(lines, secretsIn([]byte(patch), v.Get("target.kind").Is(kube.Secret.Kind))...)
		}
		switch key {
		case "data", "stringData":
			return inSecret || slices.Contains(values, v.String())
		case "value":
			return inSecret
		case "secretGenerator", "kubectl.kubernetes.io/last-applied-configuration":
			return true
		case "configurationProtectedSettings":
			return !v.Has("name")
		}
		return looksSecret(key, v)
	})
	return longestFirst(append(lines, xslices.FlatMap(found, trimmedLines)...))
}

func trimmedLines(text string) []string {
	return xslices.Filter(xslices.Map(strings.Split(text, "\n"), strings.TrimSpace), func(line string) bool { return line != "" })
}

// looksSecret holds a value to the rules for the settings of an extension, which may be anything too.
func looksSecret(key string, v jsondoc.Value) bool {
	if v.Type() != jsondoc.TypeString && v.Type() != jsondoc.TypeNumber || key == "key" || key == "patch" || strings.HasSuffix(key, "-from") {
		return false
	}
	setting := jsondoc.Value{}.WithPath(jsondoc.Path{"properties", "configurationSettings", key}, v)
	proxy := strings.HasSuffix(key, "Proxy") && strings.Contains(v.Text(), "@")
	return proxy || aks.IsRedacted(aks.Redact(aks.KindExtension, setting))
}
