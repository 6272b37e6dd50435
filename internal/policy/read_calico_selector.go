package policy

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/akshift/akshift/internal/lazyregexp"
)

// calicoToken matches a token of Calico's selectors, or else the one character that is none.
var calicoToken = lazyregexp.New(`'[^']*'|"[^"]*"|&&|\|\||==|!=|[\w./-]+|\S`)

var (
	calicoKey       = lazyregexp.New(`^[\w./-]+$`)
	errTooIntricate = fmt.Errorf("it has more than %d alternatives", maxTerms)
)

// maxTokens bounds a selector's length, and so its depth.
const maxTokens = 10_000

// selectorParser reads one of Calico's selector expressions by recursive descent. It keeps its first error.
type selectorParser struct {
	tokens []string
	scope  scope
	err    error
}

// parseSelector reads a selector of pods and network sets, or one of namespaces. An empty one selects all.
func parseSelector(text string, s scope) (selector, error) {
	p := &selectorParser{tokens: calicoToken.FindAllString(text, maxTokens), scope: s}
	switch len(p.tokens) {
	case 0:
		return everyPod, nil
	case maxTokens:
		return nil, errors.New("it is too long")
	}
	parsed := p.or()
	if len(p.tokens) > 0 {
		p.expected("&& or ||")
	}
	return parsed, p.err
}

// accept takes some tokens, if they come next.
func (p *selectorParser) accept(tokens ...string) bool {
	if len(p.tokens) < len(tokens) || strings.Join(p.tokens[:len(tokens)], " ") != strings.Join(tokens, " ") {
		return false
	}
	p.tokens = p.tokens[len(tokens):]
	return true
}

func (p *selectorParser) expected(what string) {
	found := "the end"
	if len(p.tokens) > 0 {
		found = p.tokens[0]
	}
	p.fail(fmt.Errorf("expected %s, and found %s", what, found))
}

func (p *selectorParser) fail(err error) { p.err, p.tokens = cmp.Or(p.err, err), nil }

func (p *selectorParser) require(token string) {
	if !p.accept(token) {
		p.expected(token)
	}
}

func (p *selectorParser) bounded(s selector) selector {
	if len(s) > maxTerms {
		p.fail(errTooIntricate)
		return nil
	}
	return s
}

func (p *selectorParser) or() selector {
	s := p.and()
	for p.accept("||") {
		s = p.bounded(append(s[:len(s):len(s)], p.and()...))
	}
	return s
}

func (p *selectorParser) and() selector {
	s := p.operand()
	for p.accept("&&") {
		s = p.bounded(s.product(p.operand()))
	}
	return s
}

func (p *selectorParser) not(s selector) selector {
	rest, ok := everyPod.without(s, selector.product)
	if !ok {
		p.fail(errTooIntricate)
	}
	return rest
}

func (p *selectorParser) operand() selector {
	switch {
	case p.accept("!"):
		return p.not(p.operand())
	case p.accept("("):
		defer p.require(")")
		return p.or()
	case p.accept("all", "(", ")"):
		if p.scope == ofNamespace {
			return selector{{namespaceName.exists()}}
		}
		return everyPod
	case p.accept("global", "(", ")"):
		return selector{{namespaceName.exists().not()}}
	case p.accept("has", "("):
		defer p.require(")")
		return p.test(p.key(), exists)
	}
	switch key := p.key(); {
	case p.accept("=="):
		return p.test(key, in, p.value())
	case p.accept("!="):
		return p.not(p.test(key, in, p.value()))
	case p.accept("in"):
		return p.test(key, in, p.values()...)
	case p.accept("not", "in"), p.accept("notin"):
		return p.not(p.test(key, in, p.values()...))
	default:
		for op := range substringTests {
			if p.accept(strings.Fields(string(op))...) || p.accept(strings.ReplaceAll(string(op), " ", "")) {
				return p.test(key, op, p.value())
			}
		}
	}
	p.expected("an operator such as ==")
	return nil
}

func (p *selectorParser) key() (key string) {
	if len(p.tokens) == 0 || !calicoKey.MatchString(p.tokens[0]) {
		p.expected("a label")
		return ""
	}
	key, p.tokens = p.tokens[0], p.tokens[1:]
	return key
}

func (p *selectorParser) value() (value string) {
	if len(p.tokens) == 0 || len(p.tokens[0]) < 2 || !strings.ContainsAny(p.tokens[0][:1], `'"`) {
		p.expected("a value in quotes")
		return ""
	}
	value, p.tokens = p.tokens[0], p.tokens[1:]
	return value[1 : len(value)-1]
}

func (p *selectorParser) values() (values []string) {
	p.require("{")
	for p.err == nil && !p.accept("}") {
		values = append(values, p.value())
		p.accept(",")
	}
	return values
}

// calicoLabels are those that Calico adds to a pod or a namespace.
var calicoLabels = map[label]label{
	{ofPod, "projectcalico.org/namespace"}:      namespaceName,
	{ofPod, "projectcalico.org/serviceaccount"}: serviceAccount,
	{ofNamespace, "projectcalico.org/name"}:     namespaceName,
}

func (p *selectorParser) test(key string, op operator, values ...string) selector {
	r := requirement{label: label{p.scope, key}, operator: op, values: values}
	if key == "projectcalico.org/orchestrator" && p.scope == ofPod {
		if !r.test("k8s") {
			return nil
		}
		return selector{{serviceAccount.exists()}} // Like that label, every pod has it and no network set.
	}
	if strings.HasPrefix(key, "pcsa.") {
		p.fail(errors.New("akshift does not read the labels of service accounts"))
	}
	if own, ok := strings.CutPrefix(key, "pcns."); ok && p.scope == ofPod {
		r.label = label{ofNamespace, own}
	}
	r.label = cmp.Or(calicoLabels[r.label], r.label)
	return selector{{r}}
}
