package source

import (
	"bytes"
	"encoding/json"

	"github.com/hashicorp/hcl/v2"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// parseJSON returns the value in a JSON file as an expression, or nil.
func parseJSON(path string, src []byte) hcl.Expression {
	expr, diags := hcljson.ParseExpression(src, path)
	if diags.HasErrors() {
		return nil
	}
	return expr
}

func jsonText(v cty.Value) string {
	if v.IsNull() {
		return "null"
	}
	data, _ := json.Marshal(ctyjson.SimpleJSONValue{Value: v}) // Only known values are written.
	return string(data)
}

// jsonValue is a value in JSON, which another takes the place of.
type jsonValue hcl.Range

func (j jsonValue) file() string { return j.Filename }

func (j jsonValue) set(src []byte, v cty.Value) []byte {
	return splice(src, j.Start.Byte, j.End.Byte, jsonText(v))
}

// jsonMember is a new last member of an object.
type jsonMember struct {
	name string
	// object ends with the object's closing brace.
	object hcl.Range
}

func (j jsonMember) file() string { return j.object.Filename }

func (j jsonMember) set(src []byte, v cty.Value) []byte {
	brace := j.object.End.Byte - 1
	last := len(bytes.TrimRight(src[:brace], " \t\r\n"))
	member := jsonText(cty.StringVal(j.name)) + ": " + jsonText(v)
	switch {
	case src[last-1] == '{':
	case bytes.ContainsRune(src[last:brace], '\n'):
		member = "," + lineEnding(src) + marginAt(src, last) + member
	default:
		member = ", " + member
	}
	return splice(src, last, last, member)
}
