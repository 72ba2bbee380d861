package spec

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxSize bounds a spec file, and its size once aliases are expanded.
const maxSize = 1 << 20

const quoteAdvice = "put the expression in quotes"

// parse reads one file. It returns nil after a fault that ends the file.
func parse(file string, data []byte, errs *Errors) *node {
	top := Pos{file, 1, 1}
	if len(data) > maxSize {
		errs.Addf(top, "the spec is larger than 1 MB")
		return nil
	}
	source, ok := decode(file, data, errs)
	if !ok {
		return nil
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(source)); ; {
		var doc yaml.Node
		err := decoder.Decode(&doc)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			*errs = append(*errs, locate(file, source, err))
			return nil
		}
		body := doc.Content[0]
		if body.Kind == yaml.ScalarNode && body.Value == "" {
			continue
		}
		if root != nil {
			errs.Addf(Pos{file, body.Line, body.Column}, "a spec is one YAML document, and this is a second")
			return nil
		}
		root = body
	}
	if root == nil {
		errs.Addf(top, `the spec is empty; start with extends: "3.12" or the like`)
		return nil
	}
	c := converter{file: file, errs: errs, budget: maxSize, open: map[*yaml.Node]bool{}}
	n := c.convert(root)
	if c.budget < 0 {
		errs.Addf(c.lastAlias, "aliases expand the spec past 1 MB")
		return nil
	}
	return n
}

// What follows "&name" when the "&" was C's and not YAML's.
var operatorRE = regexp.MustCompile(`^([-+] |[+=!<>?&|/%^.\[])`)

var coreTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!map", "!!seq"}

// A converter turns the parser's tree into nodes. Decoding into Go values
// instead would read 3.10 as 3.1 and NULL as nothing.
type converter struct {
	file      string
	errs      *Errors
	budget    int
	open      map[*yaml.Node]bool // the anchors being expanded
	lastAlias Pos
}

func (c *converter) convert(y *yaml.Node) *node {
	n := &node{kind: badKind, pos: Pos{c.file, y.Line, y.Column}}
	if c.budget -= len(y.Value) + 1; c.budget < 0 {
		return n
	}
	switch {
	case y.Kind == yaml.AliasNode && c.open[y.Alias]:
		n.reject(c.errs, "the alias *%s refers to a value that contains it", y.Value)
	case y.Kind == yaml.AliasNode:
		if len(c.open) == 0 {
			c.lastAlias = n.pos
		}
		c.open[y.Alias] = true
		defer delete(c.open, y.Alias)
		return c.convert(y.Alias)
	case y.Style&yaml.TaggedStyle != 0 && !slices.Contains(coreTags, y.Tag):
		n.reject(c.errs, `YAML reads a leading "!" as a tag; %s`, quoteAdvice)
	case y.Kind == yaml.MappingNode:
		c.convertMap(n, y)
	case y.Kind == yaml.SequenceNode:
		n.kind = listKind
		for _, item := range y.Content {
			n.children = append(n.children, c.convert(item))
		}
	default:
		c.convertScalar(n, y)
	}
	return n
}

func (c *converter) convertScalar(n *node, y *yaml.Node) {
	plain := y.Style == 0
	switch {
	case plain && y.Anchor != "" && (y.Value == "" || operatorRE.MatchString(y.Value)):
		n.reject(c.errs, `YAML reads a leading "&" as an anchor; %s`, quoteAdvice)
	case strings.TrimSpace(y.Value) == "", plain && y.Value == "~":
		n.reject(c.errs, "the value is empty; write null to remove an inherited one")
	case plain && y.Value == "null":
		n.kind = nullKind
	default:
		n.kind, n.text = textKind, y.Value
	}
}

func (c *converter) convertMap(n *node, y *yaml.Node) {
	n.kind = mapKind
	seen := map[string]Pos{}
	var bases []*node
	for i := 0; i+1 < len(y.Content); i += 2 {
		key, value := c.convert(y.Content[i]), c.convert(y.Content[i+1])
		first, repeated := seen[key.text]
		switch {
		case key.kind == badKind:
		case key.kind != textKind:
			c.errs.Addf(key.pos, "expected a name as the key, found %s", key.kind)
		case repeated:
			c.errs.Addf(key.pos, "duplicate key %.80q; the first is on line %d", key.text, first.Line)
		case y.Content[i].Tag == "!!merge":
			seen[key.text] = key.pos
			if bases = []*node{value}; value.kind == listKind {
				bases = value.children
			}
		default:
			seen[key.text] = key.pos
			value.key, value.keyPos = key.text, key.pos
			n.children = append(n.children, value)
		}
	}
	for _, base := range bases {
		if base.kind != mapKind && base.kind != badKind {
			base.reject(c.errs, `"<<" merges maps, and this is %s`, base.kind)
		}
		for _, value := range base.children {
			if _, overridden := seen[value.key]; !overridden {
				seen[value.key] = value.keyPos
				n.children = append(n.children, value)
			}
		}
	}
}
