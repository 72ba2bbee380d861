package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A Pos is a place in a spec. Line and Column count from 1; 0 means unknown.
type Pos struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// String returns "file:line:column", without the unknown parts, on one line.
func (p Pos) String() string {
	s := p.File
	if strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		s = strconv.Quote(s)
	}
	if p.Line > 0 {
		s += ":" + strconv.Itoa(p.Line)
		if p.Column > 0 {
			s += ":" + strconv.Itoa(p.Column)
		}
	}
	return s
}

// An Error is one fault in a spec.
type Error struct {
	Pos
	Message string `json:"message"`
}

func (e Error) Error() string { return e.String() + ": " + e.Message }

// Errors is every fault that one run found.
type Errors []Error

// Error returns one line for each fault.
func (es Errors) Error() string {
	lines := make([]string, len(es))
	for i, e := range es {
		lines[i] = e.Error()
	}
	return strings.Join(lines, "\n")
}

// Addf appends a fault.
func (es *Errors) Addf(pos Pos, format string, args ...any) {
	*es = append(*es, Error{pos, fmt.Sprintf(format, args...)})
}

// Sorted returns the faults in reading order, each once.
func (es Errors) Sorted() Errors {
	return slices.Compact(slices.SortedFunc(slices.Values(es), func(a, b Error) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column,
			cmp.Compare(a.Message, b.Message))
	}))
}
