package spec

import (
	"slices"

	"github.com/cpyshim/cpyshim/gen/internal/suggest"
)

type kind string

const (
	textKind kind = "text"
	mapKind  kind = "a map"
	listKind kind = "a list"
	nullKind kind = "null"
	badKind  kind = "a fault" // already reported
)

// A node is a YAML value with its aliases expanded and its origin kept.
type node struct {
	kind     kind
	text     string
	children []*node
	pos      Pos

	key    string // set in the children of a map
	keyPos Pos
}

func (n *node) reject(errs *Errors, format string, args ...any) {
	errs.Addf(n.pos, format, args...)
	n.kind, n.children = badKind, nil
}

// child returns the value of a key, or nil. A removed key gives its null, so
// that a message can point at it.
func (n *node) child(key string) *node {
	if i := slices.IndexFunc(n.children, func(c *node) bool { return c.key == key }); i >= 0 {
		return n.children[i]
	}
	return nil
}

// live returns the children that were not removed.
func (n *node) live() []*node {
	return slices.DeleteFunc(slices.Clone(n.children), func(c *node) bool { return c.kind == nullKind })
}

// merge returns child laid over parent, which may be nil. Maps merge, and
// anything else replaces.
func merge(parent, child *node, errs *Errors) *node {
	if child.kind != mapKind {
		return child
	}
	if parent != nil && parent.kind == badKind {
		return parent
	}
	merged := *child
	merged.children = nil
	if parent != nil {
		merged.children = slices.Clone(parent.children)
	}
	index := make(map[string]int, len(merged.children))
	var inherited []string
	for i, c := range merged.children {
		index[c.key] = i
		if len(inherited) < 100 { // Hints are not worth quadratic time.
			inherited = append(inherited, c.key)
		}
	}
	for _, c := range child.children {
		i, ok := index[c.key]
		switch {
		case ok:
			merged.children[i] = merge(merged.children[i], c, errs)
		case c.kind == nullKind:
			errs.Addf(c.keyPos, "cannot remove %q, which no parent defines%s", c.key, suggest.Hint(c.key, inherited))
		default:
			merged.children = append(merged.children, merge(nil, c, errs))
		}
	}
	return &merged
}
