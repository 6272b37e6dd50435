package source

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/xslices"
)

const secretWords = `passw(or)?d|passphrase|secret|token|credential|connection.?string|sensitive`

var (
	secretName = lazyregexp.New(`(?i)` + secretWords + `|keys?[_.-]?(data|value|pem|base64|b64)?$|(^|[_.-])(pass|pwd|pat|sas|psk)$`)
	// secretText finds one inside a string or a comment: a setting, a login in a URL, a private key or a JSON web token.
	secretText = lazyregexp.New(`(?i)(` + secretWords + `|key|pwd|\bsig)[\w-]*\\?["']?[ \t]*[=:]|\S:\S+@|https?://[^\s/]+@|https?://\S*[A-Za-z0-9]{20}|\bBearer\s|PRIVATE KEY-----|\beyJ[\w-]+\.`)
	// valueNames are those that hold the value of a block or an object that is a secret as a whole.
	valueNames = []string{"default", "type", "value", "data", "binary_data"}
)

// literalsOfHCL finds what to hide in a file of values.
func literalsOfHCL(src []byte) ([]span, bool) {
	file, ok := readHCL(src)
	return file.literals(func(hclsyntax.Token) bool { return true }), ok
}

// secretsOfCode finds what to hide in Terraform code.
func secretsOfCode(src []byte) ([]span, bool) {
	file, ok := readHCL(src)
	return file.literals(func(t hclsyntax.Token) bool {
		if t.Type != hclsyntax.TokenComment {
			return slices.ContainsFunc(file.secrets, t.Range.Overlaps)
		}
		beside := func(r hcl.Range) bool { return r.Start.Line <= t.Range.Start.Line && t.Range.Start.Line <= r.End.Line }
		return secretText.Match(t.Bytes) || slices.ContainsFunc(file.secrets, beside)
	}), ok
}

// hclFile is one in HCL's own syntax, as redaction sees it.
type hclFile struct {
	src    []byte
	tokens hclsyntax.Tokens
	// names holds the keys, labels, references and indexes, and secrets the expressions that look like one.
	names, secrets []hcl.Range
	// secretKeys are those of an object that is named as a secret.
	secretKeys []hcl.Range
}

func readHCL(src []byte) (_ *hclFile, ok bool) {
	f := &hclFile{src: src}
	parsed, diags := hclsyntax.ParseConfig(src, "", hcl.InitialPos)
	body, native := parsed.Body.(*hclsyntax.Body)
	if diags.HasErrors() || !native {
		return f, false
	}
	f.tokens, _ = hclsyntax.LexConfig(src, "", hcl.InitialPos)
	_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics {
		f.visit(node)
		return nil
	})
	return f, true
}

func (f *hclFile) visit(node hclsyntax.Node) {
	switch node := node.(type) {
	case *hclsyntax.Attribute:
		f.secretIf(secretName.MatchString(node.Name), node.Expr)
		if pairs, _ := hcl.ExprMap(node.Expr); secretName.MatchString(node.Name) {
			f.secretKeys = append(f.secretKeys, xslices.Map(pairs, func(pair hcl.KeyValuePair) hcl.Range { return pair.Key.Range() })...)
		}
	case *hclsyntax.Block:
		f.names = append(f.names, node.LabelRanges...)
		values := map[string]hclsyntax.Expression{}
		for name, attr := range node.Body.Attributes {
			values[name] = attr.Expr
		}
		f.visitValues(values, append([]string{node.Type}, node.Labels...))
		// These hold values as a var file does, and any may be for a sensitive variable.
		for name, expr := range values {
			f.secretIf(node.Type == "locals" || node.Type == "module" && name != "source" && name != "version", expr)
		}
	case *hclsyntax.ObjectConsExpr:
		values := map[string]hclsyntax.Expression{}
		for _, item := range node.Items {
			key := Constant(item.KeyExpr)
			if values[key] = item.ValueExpr; key != "" && !slices.Contains(f.secretKeys, item.KeyExpr.Range()) {
				f.names = append(f.names, item.KeyExpr.Range())
			}
			f.secretIf(secretName.Match(bytes.Trim(item.KeyExpr.Range().SliceBytes(f.src), `"()`)), item.ValueExpr)
		}
		f.visitValues(values, nil)
	case *hclsyntax.ScopeTraversalExpr:
		f.names = append(f.names, node.Range())
	case *hclsyntax.RelativeTraversalExpr:
		for _, step := range node.Traversal {
			if index, ok := step.(hcl.TraverseIndex); ok && index.Key.Type() == cty.Number {
				f.names = append(f.names, index.SrcRange)
			}
		}
	case *hclsyntax.FunctionCallExpr:
		f.secretIf(node.Name == "sensitive", node)
	case *hclsyntax.TemplateExpr:
		f.secretIf(secretText.Match(node.Range().SliceBytes(f.src)), node)
	}
}

// visitValues finds the value of a block or an object that is marked sensitive, or is named as a secret.
func (f *hclFile) visitValues(values map[string]hclsyntax.Expression, names []string) {
	if name := values["name"]; name != nil {
		names = append(names, Constant(name))
	}
	secret := slices.ContainsFunc(names, secretName.MatchString)
	for _, mark := range []string{"sensitive", "ephemeral"} {
		if expr := values[mark]; expr != nil {
			v, _ := expr.Value(nil)
			secret = secret || !v.RawEquals(cty.False)
		}
	}
	for _, name := range valueNames {
		f.secretIf(secret && values[name] != nil, values[name])
	}
}

func (f *hclFile) secretIf(secret bool, expr hclsyntax.Expression) {
	if secret {
		f.secrets = append(f.secrets, expr.Range())
	}
}

// literals returns the literals and comments that are chosen, but for names and what an edit is about.
func (f *hclFile) literals(chosen func(hclsyntax.Token) bool) (spans []span) {
	for _, t := range f.tokens {
		s := span{t.Range.Start.Byte, t.Range.End.Byte}
		switch t.Type {
		case hclsyntax.TokenIdent:
			if slices.ContainsFunc(f.secretKeys, t.Range.Overlaps) {
				spans = append(spans, s)
			}
		case hclsyntax.TokenComment:
			if chosen(t) {
				spans = append(spans, textOfComment(t.Bytes, s))
			}
		case hclsyntax.TokenQuotedLit, hclsyntax.TokenStringLit, hclsyntax.TokenNumberLit:
			switch last := len(spans) - 1; {
			case !chosen(t) || slices.ContainsFunc(f.names, t.Range.Overlaps):
			case last >= 0 && spans[last].end == s.start: // One string may be several tokens.
				spans[last].end = s.end
			default:
				spans = append(spans, s)
			}
		}
	}
	return slices.DeleteFunc(spans, func(s span) bool { return aboutEdit(string(f.src[s.start:s.end])) })
}

// textOfComment returns the span of a comment without its markers.
func textOfComment(comment []byte, s span) span {
	switch {
	case bytes.HasPrefix(comment, []byte("#")):
		return span{s.start + len("#"), s.end}
	case bytes.HasPrefix(comment, []byte("//")):
		return span{s.start + len("//"), s.end}
	}
	return span{s.start + len("/*"), s.end - len("*/")}
}
