package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cpyshim/cpyshim/gen/spec"
)

// A packageView is what every template sees: the facts about a whole folder.
type packageView struct {
	Options
	Bundle bool
	specs  []*spec.Spec
}

// Has reports whether a part is being generated.
func (p *packageView) Has(part string) bool { return p.Parts[part] }

// Stateful reports whether a part keeps state that belongs to an interpreter.
func (p *packageView) Stateful() bool { return p.Has("hook") || p.Has("traceback") }

// Names returns the targets as prose: "3.11, 3.12".
func (p *packageView) Names() string {
	names := make([]string, len(p.specs))
	for i, s := range p.specs {
		names[i] = string(s.Target)
	}
	return strings.Join(names, ", ")
}

// Series returns the first target's series, for packaging metadata.
func (p *packageView) Series() string { return p.specs[0].Target.Series() }

// Distribution returns the prefix as a wheel's name, which cannot end in "_".
func (p *packageView) Distribution() string { return strings.TrimRight(p.Prefix, "_") }

// BuildConstraint keeps the Go files out of builds that did not ask for them.
func (p *packageView) BuildConstraint() string {
	if p.Bundle {
		return "cgo"
	}
	return "cgo && " + p.specs[0].Target.Tag()
}

// A view is what a C template sees: a spec, resolved into named properties.
type view struct {
	*packageView

	Target          spec.Target
	Includes        spec.Values
	RequiredExports spec.Values
	Structs         []spec.Struct
	Strategies      spec.Values
	Accessors       []accessor
	Definitions     []string
	Kinds, Opcodes  map[string]string

	SlotType        string
	Frame, Function map[string]field // by role

	Zeroed, Shared, Copied, Versions []spec.Field
}

// A field prints as its name.
type field struct {
	spec.Field
	ToRef, FromRef string // casts between its type and a slot's, if they differ
}

func (f field) String() string { return f.Name }

type accessor struct{ Doc, Definition string }

func newView(pkg *packageView, s *spec.Spec) *view {
	v := &view{
		packageView:     pkg,
		Target:          s.Target,
		Includes:        s.Includes,
		RequiredExports: s.RequiredExports(),
		Structs:         s.Structs(),
		Strategies:      s.Strategies,
		Definitions:     s.Definitions,
		Kinds:           byName(s.Kinds),
		Opcodes:         byName(s.Opcodes),
		Shared:          s.Function.WithRole("share"),
		Copied:          s.Function.WithRole("copy"),
		Versions:        s.Function.WithRole("version"),
	}
	// With nothing to define, the opcode header is one more that declares exports.
	if header := s.Opcodes.Get("header").Text; len(s.Definitions) == 0 && s.Includes.Get(header).Name == "" {
		v.Includes = append(slices.Clip(v.Includes), spec.Value{Name: header, Text: "the opcode tables"})
	}
	v.SlotType, _ = splitArray(s.Frame.WithRole("slots")[0].Type)
	v.Frame, v.Function = v.byRole(s.Frame), v.byRole(s.Function)
	for _, f := range s.Frame.WithRole("zero") {
		if !f.Optional {
			v.Zeroed = append(v.Zeroed, f)
		}
	}
	for _, a := range s.UsedAccessors() {
		v.Accessors = append(v.Accessors, accessor{a.Doc, Accessor(a, s.Accessors.Get(a.Name).Text)})
	}
	return v
}

func (v *view) byRole(s spec.Struct) map[string]field {
	fields := map[string]field{}
	for _, f := range s.Fields {
		resolved := field{Field: f}
		if f.Type != v.SlotType {
			resolved.ToRef, resolved.FromRef = "(slot_ref)", "("+f.Type+")"
		}
		fields[f.Role] = resolved
	}
	return fields
}

func byName(values spec.Values) map[string]string {
	m := map[string]string{}
	for _, v := range values {
		m[v.Name] = v.Text
	}
	return m
}

// Condition returns the preprocessor's test for the target's own headers.
func (v *view) Condition() string {
	minor, _ := strconv.Atoi(strings.TrimPrefix(v.Target.Series(), "3.")) // Validated on loading.
	negation := "!"
	if v.Target.FreeThreaded() {
		negation = ""
	}
	return fmt.Sprintf("PY_VERSION_HEX >> 16 == 0x03%02X && %sdefined(Py_GIL_DISABLED)", minor, negation)
}
