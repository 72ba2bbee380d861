package spec

import (
	"slices"
	"strings"
)

// A Change is one difference between two specs.
type Change struct {
	Section  string // such as "frame.fields"
	Name     string
	Old, New string // empty for an addition and a removal
	Part     string // the part that it touches; empty for every part
}

// Compare returns what differs between two specs, section by section.
func Compare(a, b *Spec) []Change {
	var changes []Change
	after := b.sections()
	for i, old := range a.sections() {
		names := slices.Clone(old.values)
		for _, v := range after[i].values {
			if old.values.Get(v.Name).Name == "" {
				names = append(names, v)
			}
		}
		for _, v := range names {
			c := Change{old.name, v.Name, old.values.Get(v.Name).Text, after[i].values.Get(v.Name).Text, old.part(v.Name)}
			if c.Old != c.New {
				changes = append(changes, c)
			}
		}
	}
	return changes
}

type section struct {
	name   string
	values Values
	part   func(name string) string
}

func (s *Spec) sections() []section {
	always := func(part string) func(string) string { return func(string) string { return part } }
	opcodes := slices.Clone(s.Opcodes)
	if len(s.Definitions) > 0 {
		opcodes = append(opcodes, Value{Name: "definitions", Text: strings.Join(s.Definitions, ", ")})
	}
	return []section{
		{"frame.fields", s.Frame.values(), always("frame")},
		{"function.fields", s.Function.values(), always("function")},
		{"locals.kinds", s.Kinds, always("locals")},
		{"strategies", s.Strategies, func(name string) string {
			return strategies[slices.IndexFunc(strategies, func(s Strategy) bool { return s.Name == name })].Part
		}},
		{"accessors", s.Accessors, func(name string) string {
			return accessors[slices.IndexFunc(accessors, func(a Accessor) bool { return a.Name == name })].Part
		}},
		{"thread.fields", s.Thread.values(), always("")},
		{"opcodes", opcodes, always("opcodes")},
		{"includes", s.Includes, always("")},
		{"exports", s.Exports, always("")},
		{"python", Values{{Name: "target", Text: string(s.Target)}}, always("")},
	}
}

func (s Struct) values() Values {
	var vs Values
	for _, f := range s.Fields {
		text := f.Type
		if f.Role != "" {
			text += " (" + f.Role + ")"
		}
		if f.Optional {
			text += " in some builds"
		}
		vs = append(vs, Value{f.Name, text, f.Pos})
	}
	return vs
}
