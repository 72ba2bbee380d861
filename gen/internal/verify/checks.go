package verify

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cpyshim/cpyshim/gen/internal/cc"
	"github.com/cpyshim/cpyshim/gen/internal/render"
	"github.com/cpyshim/cpyshim/gen/spec"
)

// A check is C that compiles if one claim in the spec is true.
type check struct {
	source string
	failed func(compilerMessage string)
}

// checkFields compares the spec's fields with the real ones. Types that are
// spelled differently may still be the same, so it leaves those to checks.
func (v *verifier) checkFields(actual layouts) []check {
	var checks []check
	for _, s := range v.spec.Structs() {
		for _, f := range s.Fields {
			m, ok := actual.find(s.Key, f.Name)
			wrongType := func(string) {
				v.add(WrongType, s.Key, f.Name, m.ctype, f.Pos, "%s.%s is %q, and the spec says %q", s.CType, f.Name, m.ctype, f.Type)
			}
			switch {
			case !ok && !f.Optional:
				v.add(AbsentField, s.Key, f.Name, "", f.Pos, "%s has no field %s", s.CType, f.Name)
			case !ok || m.ctype == f.Type:
			case m.bitField:
				wrongType("")
			default:
				checks = append(checks, check{fmt.Sprintf(
					`void check_%s_%s(void) { _Static_assert(__builtin_types_compatible_p(__typeof__(((%s *)0)->%[2]s), %[4]s), ""); }`,
					s.Key, f.Name, s.CType, f.Type), wrongType})
			}
		}
		for _, m := range actual[s.Key] {
			if s.Complete && !slices.ContainsFunc(s.Fields, func(f spec.Field) bool { return f.Name == m.name }) {
				v.add(UnlistedField, s.Key, m.name, m.ctype, s.Pos, "%s has the field %s (%s), which the spec lacks", s.CType, m.name, m.ctype)
			}
		}
	}
	return checks
}

func (v *verifier) kindChecks() []check {
	var checks []check
	for _, kind := range v.spec.Kinds {
		checks = append(checks, check{fmt.Sprintf("int check_kind_%s(void) { return %s; }", kind.Name, kind.Text), func(string) {
			v.add(AbsentKind, "locals", kind.Name, "", kind.Pos, "the headers do not define %s", kind.Text)
		}})
	}
	if v.spec.Kinds.Get("hidden").Text == "" {
		checks = append(checks, check{"#ifdef CO_FAST_HIDDEN\n#error\n#endif", func(string) {
			v.add(UnlistedKind, "locals", "hidden", "CO_FAST_HIDDEN", v.spec.Kinds[0].Pos,
				"the headers define CO_FAST_HIDDEN, and the spec has no hidden kind")
		}})
	}
	return checks
}

func (v *verifier) accessorChecks() []check {
	var checks []check
	for _, a := range v.spec.UsedAccessors() {
		value := v.spec.Accessors.Get(a.Name)
		checks = append(checks, check{render.Accessor(a, value.Text), func(message string) {
			v.add(BadAccessor, "accessors", a.Name, message, value.Pos, "the accessor %s does not compile: %s", a.Name, message)
		}})
	}
	return checks
}

// typedefs gives the accessors the real types of the fields, where it can, so
// that one wrong type is not also reported as many bad accessors.
func (v *verifier) typedefs(actual layouts) string {
	typeOf := func(role, subscript, fallback string) string {
		name := v.spec.Frame.WithRole(role)[0].Name
		if m, ok := actual.find(v.spec.Frame.Key, name); !ok || subscript != "" && !strings.HasSuffix(m.ctype, "]") {
			return fallback
		}
		return "__typeof__(((_PyInterpreterFrame *)0)->" + name + subscript + ")"
	}
	return fmt.Sprintf("typedef %s slot_ref;\ntypedef %s stack_mark;\n",
		typeOf("slots", "[0]", "PyObject *"), typeOf("stack_top", "", "int"))
}

var diagnosticRE = regexp.MustCompile(`(?m)^(?:check/(\d+)|.*?):\d+(?::\d+)?: (error|fatal error|warning|note): (.*)$`)

// runChecks compiles all the checks at once. #line puts each in a file of its
// own, so the compiler says which ones failed.
func (v *verifier) runChecks(actual layouts, checks []check) error {
	source := v.prelude() + v.typedefs(actual)
	for i, c := range checks {
		source += fmt.Sprintf("#line 1 \"check/%d\"\n%s\n", i, c.source)
	}
	_, err := v.compile("checks", source, append([]string{"-fsyntax-only"}, cc.Strict...)...)
	var failure *cc.Failure
	if !errors.As(err, &failure) {
		return err
	}
	// gcc puts an error from a macro in the header, and its use in a note.
	failed, message := map[int]bool{}, ""
	for _, m := range diagnosticRE.FindAllStringSubmatch(failure.Output, -1) {
		if m[2] == "warning" {
			message = ""
		} else if m[2] != "note" {
			message = "error: " + m[3]
		}
		if i, err := strconv.Atoi(m[1]); err == nil && message != "" && i < len(checks) {
			if !failed[i] {
				checks[i].failed(strings.TrimPrefix(message, "error: "))
			}
			failed[i], message = true, ""
		}
	}
	if len(failed) == 0 {
		return failure
	}
	return nil
}
