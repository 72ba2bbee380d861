// Package draft writes the first version of a child spec, from the ways in
// which an interpreter differs from a parent.
package draft

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cpyshim/cpyshim/gen/internal/python"
	"github.com/cpyshim/cpyshim/gen/internal/verify"
	"github.com/cpyshim/cpyshim/gen/spec"
)

const preamble = `# Replace each value that is marked as undecided, then run "cpyshim verify" and
# "cpyshim test": only the tests can show that a strategy has changed.
`

// The sections of a draft, in order, with the key that their entries are under.
var sections = []struct{ key, under string }{
	{"includes", ""}, {"exports", ""}, {"frame", "fields"}, {"function", "fields"}, {"thread", "fields"},
	{"locals", "kinds"}, {"opcodes", ""}, {"accessors", ""}, {"strategies", ""},
}

type drafter struct {
	parent  *spec.Spec
	py      *python.Interpreter
	report  verify.Report
	entries map[string][]string
}

// Write returns a spec for py that extends parent, which it calls extends.
// The report is that of parent against py.
func Write(parent *spec.Spec, extends string, py *python.Interpreter, report verify.Report) string {
	d := drafter{parent, py, report, map[string][]string{}}
	for _, f := range report.Findings {
		d.answer(f)
	}
	for _, s := range spec.Strategies() {
		d.chooseStrategy(s)
	}

	var b strings.Builder
	fmt.Fprintf(&b, "%sextends: %q\npython: %q\n", preamble, extends, py.Target)
	for _, section := range sections {
		if len(d.entries[section.key]) == 0 {
			continue
		}
		indent := "  "
		fmt.Fprintf(&b, "\n%s:\n", section.key)
		if section.under != "" {
			fmt.Fprintf(&b, "  %s:\n", section.under)
			indent += "  "
		}
		for _, entry := range d.entries[section.key] {
			b.WriteString(indent + entry + "\n")
		}
	}
	return b.String()
}

func (d *drafter) set(section, key, value string) {
	key = spec.Quote(key) + ": "
	if !slices.ContainsFunc(d.entries[section], func(e string) bool { return strings.HasPrefix(e, key) }) {
		d.entries[section] = append(d.entries[section], key+value)
	}
}

func undecided(format string, args ...any) string {
	return spec.Quote(spec.Undecided + " " + fmt.Sprintf(format, args...))
}

func (d *drafter) answer(f verify.Finding) {
	switch f.Kind {
	case verify.AbsentHeader:
		if f.Section != "opcodes" {
			d.set(f.Section, f.Name, "null")
			break
		}
		d.set("opcodes", "header", undecided("%s is gone; name the header that defines _PyOpcode_Caches, perhaps %s",
			f.Name, d.py.FindHeader(`_PyOpcode_Caches\[256\] =`)))
		d.set("opcodes", "switch", undecided("name the macro that makes that header define its tables"))
	case verify.UnlistedHeader:
		d.set(f.Section, f.Name, "the frame")
	case verify.AbsentField:
		d.set(f.Section, f.Name, "null")
	case verify.WrongType:
		d.set(f.Section, f.Name, "{type: "+spec.Quote(f.Actual)+"}")
	case verify.UnlistedField:
		d.set(f.Section, f.Name, fmt.Sprintf("{type: %s, role: %s}", spec.Quote(f.Actual),
			undecided("choose the role of %s: %s", f.Name, strings.Join(d.openRoles(f.Section), ", "))))
	case verify.UnlistedKind:
		d.set(f.Section, f.Name, f.Actual)
	case verify.AbsentKind:
		d.set(f.Section, f.Name, undecided("%s; name the macro for this kind", f.Message))
	case verify.BadAccessor:
		d.set(f.Section, f.Name, undecided("rewrite %s, which no longer compiles: %s",
			d.parent.Accessors.Get(f.Name).Text, f.Actual))
	case verify.AbsentExport:
		d.dropExport(f.Name)
	}
}

// openRoles returns the roles that a new field could take: those of fields
// that are gone, and those that any number of fields can have.
func (d *drafter) openRoles(section string) []string {
	structs := d.parent.Structs()
	s := structs[slices.IndexFunc(structs, func(s spec.Struct) bool { return s.Key == section })]
	var open []string
	for _, role := range s.Roles {
		if !role.Single {
			open = append(open, role.Name)
			continue
		}
		holder := s.WithRole(role.Name)[0].Name
		if slices.ContainsFunc(d.report.Findings, func(f verify.Finding) bool {
			return f.Kind == verify.AbsentField && f.Section == section && f.Name == holder
		}) {
			open = append(open, fmt.Sprintf("%s (as %s had)", role.Name, holder))
		}
	}
	return open
}

func (d *drafter) dropExport(symbol string) {
	if d.parent.Exports.Get(symbol).Name != "" {
		d.set("exports", symbol, "null")
	}
	for _, a := range d.parent.Accessors {
		// An old name that still compiles may be a wrapper, or only a declaration.
		if strings.Contains(a.Text, symbol) {
			d.set("accessors", a.Name, undecided("rewrite %s: %s is no longer exported", a.Text, symbol))
		}
	}
}

// chooseStrategy prefers CPython's own functions wherever they are exported.
func (d *drafter) chooseStrategy(s spec.Strategy) {
	inherited := d.parent.Strategies.Get(s.Name).Text
	for _, choice := range s.Choices {
		available := !slices.ContainsFunc(choice.Exports, func(symbol string) bool { return !d.report.Exports[symbol] })
		switch {
		case choice.Name == inherited && !available:
			d.set("strategies", s.Name, undecided("choose another strategy: %q needs %s, which is not exported",
				inherited, strings.Join(choice.Exports, " and ")))
		case choice.Name != inherited && available && len(choice.Exports) > 0:
			d.set("strategies", s.Name, choice.Name)
			header := d.py.FindHeader(`PyAPI_FUNC\(.*\)\s*` + choice.Exports[0] + `\(`)
			if header != "" && d.parent.Includes.Get(header).Name == "" {
				d.set("includes", header, choice.Exports[0])
			}
		}
	}
}
