package spec

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cpyshim/cpyshim/gen/internal/suggest"
)

// Undecided starts a value that a person has yet to decide. The rest of the
// value says what to decide.
const Undecided = "TODO"

// A shape is what one value in a spec file may look like.
type shape struct {
	name string // its key in the enclosing map
	doc  string
	noun string // what to call a key or a choice in messages

	keys   []*shape // a map with these keys
	keyed  *shape   // a map with keys of this shape,
	values *shape   // and values of this one
	items  *shape   // a list

	choices []string       // text from this set
	pattern *regexp.Regexp // text that matches
	clean   func(string) (string, error)
}

func text(noun, pattern string) *shape {
	return &shape{noun: noun, pattern: regexp.MustCompile(pattern)}
}

func (s shape) named(name, doc string) *shape {
	s.name, s.doc = name, doc
	return &s
}

func record(noun string, keys ...*shape) *shape { return &shape{noun: noun, keys: keys} }

var document = documentShape()

func documentShape() *shape {
	identifier := text("C identifier", `^[A-Za-z_][A-Za-z0-9_]*$`)
	header := text("header path, such as internal/pycore_frame.h", `^([A-Za-z0-9_-]+/)*[A-Za-z0-9_-]+\.h$`)
	reason := &shape{clean: func(s string) (string, error) { return strings.Join(strings.Fields(s), " "), nil }}

	fields := func(s Struct) *shape {
		field := record("key",
			shape{clean: cleanType}.named("type", "The field's C type."),
			shape{noun: "truth value", choices: []string{"true", "false"}}.named("optional", "Only some builds have the field."))
		if len(s.Roles) > 0 {
			role := shape{noun: s.Key + " role"}.named("role", "What generated code does with the field.")
			for _, r := range s.Roles {
				role.choices = append(role.choices, r.Name)
				role.doc += "\n" + r.Name + ": " + r.Doc
			}
			field.keys = append(field.keys, role)
		}
		return record("key", shape{keyed: identifier, values: field}.named("fields", "The fields, by name.")).
			named(s.Key, "Describes "+s.CType+".")
	}

	expressions := record("accessor")
	for _, a := range accessors {
		doc := a.Doc + "\n" + a.Result + " (" + strings.Join(a.Params, ", ") + ")"
		expressions.keys = append(expressions.keys, shape{clean: cleanExpression}.named(a.Name, doc))
	}
	choices := record("strategy")
	for _, s := range strategies {
		choice := shape{noun: s.Name + " strategy"}.named(s.Name, s.Doc)
		for _, c := range s.Choices {
			choice.choices = append(choice.choices, c.Name)
			choice.doc += "\n" + c.Name + ": " + c.Doc
		}
		choices.keys = append(choices.keys, choice)
	}

	return record("key",
		shape{noun: "format", choices: []string{"1"}}.named("format", "The version of the spec format."),
		shape{}.named("extends", "A built-in target, or the path of a spec relative to this file."),
		text("Python version, such as 3.12 or 3.14t", targetPattern).named("python", "The series, with t for free-threading."),
		shape{keyed: header, values: reason}.named("includes", "Headers to include after Python.h, each with a reason."),
		shape{keyed: identifier, values: reason}.named("exports", "Symbols that not every Python exports, each with a reason."),
		fields(frameStruct), fields(functionStruct), fields(threadStruct),
		record("key", record("kind",
			identifier.named("cell", "A variable that lives in a cell."),
			identifier.named("free", "A variable of an enclosing function."),
			identifier.named("hidden", "A variable of an inlined comprehension."),
		).named("kinds", "The macro for each bit in co_localspluskinds.")).named("locals", "Describes local variables."),
		record("key",
			header.named("header", "The header that declares the tables."),
			identifier.named("switch", "The macro that makes the header define them."),
			shape{items: identifier}.named("definitions", "Every global that the header then defines."),
		).named("opcodes", "Describes the opcode tables."),
		expressions.named("accessors", "One C expression each."),
		choices.named("strategies", "A named choice wherever control flow differs."),
	)
}

func (s *shape) kind() kind {
	switch {
	case s.keys != nil || s.keyed != nil:
		return mapKind
	case s.items != nil:
		return listKind
	}
	return textKind
}

// check reports each way in which n departs from s. It normalises good text,
// drops unknown keys and marks bad values, so that no fault is reported twice.
func (s *shape) check(n *node, errs *Errors) {
	switch {
	case n.kind == badKind:
	case n.kind == textKind && (n.text == Undecided || strings.HasPrefix(n.text, Undecided+" ")):
		n.reject(errs, "undecided: %s", strings.Join(strings.Fields(n.text), " "))
	case n.kind != s.kind():
		n.reject(errs, "expected %s, found %s", s.kind(), n.kind)
	case n.kind == textKind:
		s.checkText(n, errs)
	case n.kind == listKind:
		for _, item := range n.children {
			s.items.check(item, errs)
		}
	default:
		n.children = slices.DeleteFunc(n.children, func(child *node) bool {
			value := s.valueShape(child, errs)
			if value != nil && child.kind != nullKind {
				value.check(child, errs)
			}
			return value == nil
		})
	}
}

// valueShape returns the shape of a map's child, or nil if its key is bad.
func (s *shape) valueShape(child *node, errs *Errors) *shape {
	if s.keyed != nil {
		key := &node{kind: textKind, text: child.key, pos: child.keyPos}
		if s.keyed.checkText(key, errs); key.kind == badKind {
			return nil
		}
		return s.values
	}
	var known []string
	for _, key := range s.keys {
		if key.name == child.key {
			return key
		}
		known = append(known, key.name)
	}
	errs.Addf(child.keyPos, "%s", suggest.Unknown(s.noun, child.key, known))
	return nil
}

func (s *shape) checkText(n *node, errs *Errors) {
	switch {
	case s.choices != nil && !slices.Contains(s.choices, n.text):
		n.reject(errs, "%s", suggest.Unknown(s.noun, n.text, s.choices))
	case s.pattern != nil && !s.pattern.MatchString(n.text):
		n.reject(errs, "%.80q is not a %s", n.text, s.noun)
	case s.clean != nil:
		var err error
		if n.text, err = s.clean(n.text); err != nil {
			n.reject(errs, "%v", err)
		}
	}
}
