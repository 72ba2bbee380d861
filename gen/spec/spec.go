// Package spec loads and validates the YAML descriptions of CPython's
// internals from which shims are generated.
//
// A spec holds facts that can be checked against an interpreter, accessors
// (one C expression each) and strategies (named choices of control flow).
package spec

import "slices"

// A Spec is a valid description of one Python, merged with its ancestors.
type Spec struct {
	File   string // base name of the file that was asked for
	Target Target
	Pos    Pos // where Target is stated

	Includes Values // header, and the reason to include it
	Exports  Values // symbol, and the reason to need it

	Frame    Struct
	Function Struct
	Thread   Struct

	Kinds       Values // kind of local variable, and the macro for its bit
	Opcodes     Values // "header" and "switch"
	Definitions []string

	Accessors  Values // name, and C expression
	Strategies Values // name, and choice

	tree *node
}

// A Value is a named piece of text, with the place that set it.
type Value struct {
	Name string
	Text string
	Pos  Pos
}

// Values is a list of values with distinct names, in the spec's order.
type Values []Value

// Get returns the named value, or the zero Value.
func (vs Values) Get(name string) Value {
	if i := slices.IndexFunc(vs, func(v Value) bool { return v.Name == name }); i >= 0 {
		return vs[i]
	}
	return Value{}
}

// A Struct describes one of CPython's structs.
type Struct struct {
	Key      string // its key in a spec
	CType    string
	Complete bool // whether the spec must list every field
	Roles    []Role
	Fields   []Field
	Pos      Pos
}

// A Field is a member of a Struct.
type Field struct {
	Name     string
	Type     string
	Role     string
	Optional bool // only some builds have it
	Pos      Pos
}

// WithRole returns the fields that have the given role.
func (s Struct) WithRole(role string) []Field {
	return slices.DeleteFunc(slices.Clone(s.Fields), func(f Field) bool { return f.Role != role })
}

// Structs returns the structs that the spec describes.
func (s *Spec) Structs() []Struct {
	return []Struct{s.Frame, s.Function, s.Thread}
}

// RequiredExports returns the symbols that the spec lists, and then those
// that its strategies call.
func (s *Spec) RequiredExports() Values {
	exports := slices.Clone(s.Exports)
	for _, chosen := range s.Strategies {
		for _, symbol := range choiceOf(chosen).Exports {
			if exports.Get(symbol).Name == "" {
				reason := "the strategy " + chosen.Name + ": " + chosen.Text + " uses it"
				exports = append(exports, Value{symbol, reason, chosen.Pos})
			}
		}
	}
	return exports
}

// UsedAccessors returns the accessors that generated code calls under the
// spec's strategies, in the order in which they are defined.
func (s *Spec) UsedAccessors() []Accessor {
	return slices.DeleteFunc(slices.Clone(accessors), func(a Accessor) bool {
		return a.Optional && !slices.ContainsFunc(s.Strategies, func(chosen Value) bool {
			return slices.Contains(choiceOf(chosen).Accessors, a.Name)
		})
	})
}
