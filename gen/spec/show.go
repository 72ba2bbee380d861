package spec

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Show returns the merged spec as YAML that loads on its own, with the origin
// of each value in a comment.
func (s *Spec) Show() string {
	var b strings.Builder
	var show func(n *node, indent string)
	show = func(n *node, indent string) {
		for _, c := range n.live() {
			if c.kind == mapKind && n.key != "fields" && len(c.live()) > 0 {
				fmt.Fprintf(&b, "%s%s:\n", indent, Quote(c.key))
				show(c, indent+"  ")
			} else {
				origin := Pos{File: c.keyPos.File, Line: c.keyPos.Line}
				fmt.Fprintf(&b, "%s%s: %s  # %s\n", indent, Quote(c.key), c.flow(), origin)
			}
		}
	}
	show(s.tree, "")
	return b.String()
}

var plainRE = regexp.MustCompile(`^([A-Za-z_][\w./]*|[0-9]+)$`)

// Quote returns text as a YAML scalar, in quotes unless it is one word.
func Quote(text string) string {
	if plainRE.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}

// flow returns a node as YAML on one line.
func (n *node) flow() string {
	var items []string
	for _, c := range n.live() {
		if n.kind == mapKind {
			items = append(items, Quote(c.key)+": "+c.flow())
		} else {
			items = append(items, c.flow())
		}
	}
	switch n.kind {
	case mapKind:
		return "{" + strings.Join(items, ", ") + "}"
	case listKind:
		return "[" + strings.Join(items, ", ") + "]"
	}
	return Quote(n.text)
}
