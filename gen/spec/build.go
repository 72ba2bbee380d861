package spec

import (
	"slices"
	"strings"
)

// build turns a merged tree into a Spec, and reports what the whole lacks.
func build(tree *node, errs *Errors) *Spec {
	b := builder{errs}
	python := b.require(tree, "key", "python")
	s := &Spec{
		Target:   Target(python.text),
		Pos:      python.pos,
		Includes: values(b.require(tree, "key", "includes")),
		Exports:  values(tree.child("exports")),
		Frame:    b.buildStruct(tree, frameStruct),
		Function: b.buildStruct(tree, functionStruct),
		Thread:   b.buildStruct(tree, threadStruct),
		tree:     tree,
	}

	kinds := b.require(b.require(tree, "key", "locals"), "key", "kinds")
	b.require(kinds, "kind", "cell")
	b.require(kinds, "kind", "free")
	s.Kinds = values(kinds)

	chosen := b.require(tree, "key", "strategies")
	for _, strategy := range strategies {
		s.Strategies = append(s.Strategies, b.orDefault(chosen, "strategy", strategy.Name, strategy.Default))
	}
	defined := b.require(tree, "key", "accessors")
	for _, a := range s.UsedAccessors() {
		s.Accessors = append(s.Accessors, b.orDefault(defined, "accessor", a.Name, a.Default))
	}

	opcodes := b.require(tree, "key", "opcodes")
	b.require(opcodes, "key", "header")
	if s.Strategies.Get("opcode_tables").Text == "compiled" {
		b.require(opcodes, "key", "switch")
		for _, item := range b.require(opcodes, "key", "definitions").children {
			s.Definitions = append(s.Definitions, item.text)
		}
	}
	s.Opcodes = values(opcodes)
	return s
}

type builder struct{ errs *Errors }

// require returns a child that must be there. If it is not, the result is a
// bad node, under which nothing more is reported.
func (b builder) require(parent *node, noun, key string) *node {
	child := parent.child(key)
	switch {
	case parent.kind == badKind:
		return parent
	case child == nil && parent.key == "":
		b.errs.Addf(parent.pos, "missing %s %q", noun, key)
	case child == nil:
		b.errs.Addf(parent.keyPos, "missing %s %q in %s", noun, key, parent.key)
	case child.kind == nullKind:
		b.errs.Addf(child.keyPos, "missing %s %q: it is required, so it cannot be removed", noun, key)
	default:
		return child
	}
	return &node{kind: badKind}
}

func (b builder) orDefault(parent *node, noun, key, fallback string) Value {
	if child := parent.child(key); fallback != "" && (child == nil || child.kind == nullKind) {
		return Value{key, fallback, parent.keyPos}
	}
	child := b.require(parent, noun, key)
	return Value{key, child.text, child.keyPos}
}

func values(n *node) Values {
	var vs Values
	if n != nil {
		for _, child := range n.children {
			if child.kind == textKind {
				vs = append(vs, Value{child.key, child.text, child.keyPos})
			}
		}
	}
	return vs
}

func (b builder) buildStruct(tree *node, s Struct) Struct {
	fields := b.require(b.require(tree, "key", s.Key), "key", "fields")
	s.Pos = fields.keyPos
	rolesKnown := fields.kind != badKind
	for _, n := range fields.live() {
		f := Field{Name: n.key, Pos: n.keyPos, Type: b.require(n, "key", "type").text}
		f.Optional = values(n).Get("optional").Text == "true"
		if len(s.Roles) > 0 {
			role := b.require(n, "key", "role")
			f.Role, rolesKnown = role.text, rolesKnown && role.kind != badKind
		}
		b.checkField(s, f)
		s.Fields = append(s.Fields, f)
	}
	for _, role := range s.Roles {
		holders := s.WithRole(role.Name)
		switch {
		case !role.Single:
		case len(holders) == 0 && rolesKnown:
			b.errs.Addf(s.Pos, "no %s field has the role %q (%s)", s.Key, role.Name, role.Doc)
		case len(holders) > 1:
			blamed := holders[1]
			if holders[0].Pos.File == tree.pos.File && blamed.Pos.File != tree.pos.File {
				blamed = holders[0] // It is in the file that the user is editing.
			}
			b.errs.Addf(blamed.Pos, "%s and %s both have the role %q; set the one that is gone to null",
				holders[0].Name, holders[1].Name, role.Name)
		}
	}
	return s
}

func (b builder) checkField(s Struct, f Field) {
	i := slices.IndexFunc(s.Roles, func(r Role) bool { return r.Name == f.Role })
	if i < 0 || f.Type == "" {
		return
	}
	switch role := s.Roles[i]; {
	case role.Object && f.Type != "PyObject *":
		b.errs.Addf(f.Pos, `%s is a %q, and the role %q needs a "PyObject *"`, f.Name, f.Type, f.Role)
	case f.Role == "slots" && !strings.HasSuffix(f.Type, "]"):
		b.errs.Addf(f.Pos, `%s is a %q, and the role "slots" needs an array such as "PyObject *[1]"`, f.Name, f.Type)
	case f.Optional && (role.Single || role.Object):
		b.errs.Addf(f.Pos, "%s cannot be optional, as generated code uses it for the role %q", f.Name, f.Role)
	}
}
