package verify

import (
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"slices"
	"strings"
)

// A member is a field as the compiler sees it.
type member struct {
	name, ctype string
	bitField    bool
}

// layouts has the members of each struct, by its key in a spec.
type layouts map[string][]member

func (l layouts) find(key, name string) (member, bool) {
	i := slices.IndexFunc(l[key], func(m member) bool { return m.name == name })
	if i < 0 {
		return member{}, false
	}
	return l[key][i], true
}

func (v *verifier) prelude() string {
	var b strings.Builder
	b.WriteString("#define Py_BUILD_CORE_MODULE 1\n#include <Python.h>\n#include <stdbool.h>\n")
	for _, header := range v.headers {
		fmt.Fprintf(&b, "#include %q\n", header)
	}
	return b.String()
}

// readLayouts reads the structs from the debug information of a probe. If the
// spec's headers lack the frame, it goes on with the header that has it.
func (v *verifier) readLayouts() (layouts, error) {
	found, err := v.probeLayouts()
	if err != nil || found[v.spec.Frame.Key] != nil {
		return found, err
	}
	header := v.py.FindHeader(`define _PyInterpreterFrame_LASTI`)
	if header == "" || slices.Contains(v.headers, header) {
		return nil, fmt.Errorf("%s is not supported: its headers define no _PyInterpreterFrame", v.py)
	}
	v.add(UnlistedHeader, "includes", header, "", v.spec.Frame.Pos,
		"no header in includes defines _PyInterpreterFrame; add %s", header)
	v.headers = append(v.headers, header)
	return v.readLayouts()
}

func (v *verifier) probeLayouts() (layouts, error) {
	source := v.prelude() + "typedef struct _PyInterpreterFrame _PyInterpreterFrame;\n"
	for _, s := range v.spec.Structs() {
		source += fmt.Sprintf("%s *probe_%s;\n", s.CType, s.Key)
	}
	object, err := v.compile("layout", source, "-c", "-w", "-g", "-gdwarf-4", "-gno-split-dwarf")
	if err != nil {
		return nil, fmt.Errorf("cannot compile against the headers of %s; check CC, CFLAGS and the spec's includes: %w", v.py, err)
	}
	found, err := readProbe(object)
	if err != nil {
		return nil, fmt.Errorf("cannot read the compiler's output as ELF with DWARF; check CC and CFLAGS: %w", err)
	}
	return found, nil
}

func readProbe(object string) (layouts, error) {
	f, err := elf.Open(object)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	data, err := f.DWARF()
	if err != nil {
		return nil, err
	}
	found := layouts{}
	for r := data.Reader(); ; {
		entry, err := r.Next()
		if entry == nil {
			return found, err
		}
		name, _ := entry.Val(dwarf.AttrName).(string)
		offset, typed := entry.Val(dwarf.AttrType).(dwarf.Offset)
		if key, ok := strings.CutPrefix(name, "probe_"); ok && typed && entry.Tag == dwarf.TagVariable {
			t, err := data.Type(offset)
			if err != nil {
				return nil, err
			}
			found[key] = membersOf(t)
		}
	}
}

// membersOf returns the fields of the struct that a type leads to. Those of an
// anonymous struct or union count as its own.
func membersOf(t dwarf.Type) []member {
	switch t := t.(type) {
	case *dwarf.PtrType:
		return membersOf(t.Type)
	case *dwarf.TypedefType:
		return membersOf(t.Type)
	case *dwarf.StructType:
		var members []member
		for _, f := range t.Field {
			if f.Name == "" {
				members = append(members, membersOf(f.Type)...)
			} else {
				members = append(members, member{f.Name, spell(f.Type), f.BitSize > 0})
			}
		}
		return members
	}
	return nil
}

// spell returns a type as a spec would write it.
func spell(t dwarf.Type) string {
	join := func(inner, suffix string) string {
		if strings.HasSuffix(inner, "*") {
			return inner + suffix
		}
		return inner + " " + suffix
	}
	switch t := t.(type) {
	case *dwarf.PtrType:
		return join(spell(t.Type), "*")
	case *dwarf.ArrayType:
		if t.Count <= 0 {
			return join(spell(t.Type), "[]")
		}
		return join(spell(t.Type), fmt.Sprintf("[%d]", t.Count))
	case *dwarf.QualType:
		return t.Qual + " " + spell(t.Type)
	}
	return t.String()
}
