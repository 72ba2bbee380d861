// Package verify holds a spec against an interpreter's headers and binary.
// It compiles, and runs nothing.
package verify

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/cpyshim/cpyshim/gen/internal/cc"
	"github.com/cpyshim/cpyshim/gen/internal/python"
	"github.com/cpyshim/cpyshim/gen/spec"
)

// A Kind is a way in which a spec and an interpreter disagree.
type Kind string

// The kinds of finding.
const (
	WrongPython    Kind = "wrong_python"
	AbsentHeader   Kind = "absent_header"
	UnlistedHeader Kind = "unlisted_header"
	AbsentField    Kind = "absent_field"
	UnlistedField  Kind = "unlisted_field"
	WrongType      Kind = "wrong_type"
	AbsentKind     Kind = "absent_kind"
	UnlistedKind   Kind = "unlisted_kind"
	BadAccessor    Kind = "bad_accessor"
	AbsentExport   Kind = "absent_export"
	BadShims       Kind = "bad_shims"
)

// A Finding is one disagreement, at the place in the spec that it concerns.
type Finding struct {
	spec.Error
	Kind    Kind   `json:"kind"`
	Section string `json:"section,omitempty"` // the spec's top-level key
	Name    string `json:"name,omitempty"`
	Actual  string `json:"actual,omitempty"` // a field's type, or the compiler's words
}

// A Report is what [Run] found.
type Report struct {
	Findings []Finding
	Exports  map[string]bool // all that the interpreter exports
}

type verifier struct {
	Report
	spec     *spec.Spec
	py       *python.Interpreter
	compiler *cc.Compiler
	dir      string
	headers  []string // what probes include
}

func (v *verifier) add(kind Kind, section, name, actual string, pos spec.Pos, format string, args ...any) {
	v.Findings = append(v.Findings, Finding{spec.Error{Pos: pos, Message: fmt.Sprintf(format, args...)},
		kind, section, name, actual})
}

// Run compares a spec with an interpreter. An error means that it could not.
func Run(s *spec.Spec, py *python.Interpreter, compiler *cc.Compiler) (report Report, err error) {
	v := &verifier{spec: s, py: py, compiler: compiler}
	if v.Exports, err = py.Exports(); err != nil {
		return report, err
	}
	if v.dir, err = os.MkdirTemp("", "cpyshim-verify-"); err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(v.dir)) }()

	// The shims take as long to compile as all the probes do.
	compiled := make(chan shimsResult, 1)
	go func() { compiled <- v.compileShims() }()
	err = v.probe()
	shims := <-compiled
	if err != nil {
		return report, err
	}
	err = v.checkShims(shims)
	return v.Report, err
}

func (v *verifier) probe() error {
	if v.spec.Target != v.py.Target {
		v.add(WrongPython, "python", "", string(v.py.Target), v.spec.Pos,
			"the spec is for Python %s, and the interpreter is %s", v.spec.Target, v.py.Target)
	}
	v.checkHeaders()
	layouts, err := v.readLayouts()
	if err != nil {
		return err
	}
	checks := v.checkFields(layouts)
	if err := v.runChecks(layouts, slices.Concat(checks, v.kindChecks(), v.accessorChecks())); err != nil {
		return err
	}
	for _, export := range v.spec.RequiredExports() {
		if !v.Exports[export.Name] {
			v.add(AbsentExport, "exports", export.Name, "", export.Pos,
				"the interpreter does not export %s (%s)", export.Name, export.Text)
		}
	}
	return nil
}

func (v *verifier) checkHeaders() {
	for _, include := range v.spec.Includes {
		if v.py.Header(include.Name) != "" || v.compilerFinds(include.Name) {
			v.headers = append(v.headers, include.Name)
		} else {
			v.add(AbsentHeader, "includes", include.Name, "", include.Pos, "the interpreter has no header %s", include.Name)
		}
	}
	if header := v.spec.Opcodes.Get("header"); v.py.Header(header.Text) == "" && !v.compilerFinds(header.Text) {
		v.add(AbsentHeader, "opcodes", header.Text, "", header.Pos, "the interpreter has no header %s", header.Text)
	}
}

// compilerFinds reports whether a header is on a path that CFLAGS or the
// system supplies.
func (v *verifier) compilerFinds(header string) bool {
	_, err := v.compile("header", fmt.Sprintf("#if !__has_include(%q)\n#error\n#endif\n", header), "-E")
	return err == nil
}

// compile runs the compiler on a probe, and returns the path of its output.
func (v *verifier) compile(name, source string, flags ...string) (string, error) {
	path := filepath.Join(v.dir, name)
	if err := os.WriteFile(path+".c", []byte(source), 0o666); err != nil {
		return "", err
	}
	// Warnings are not mismatches, even if CFLAGS has -Werror.
	_, err := v.compiler.Run(v.py.CFlags(), slices.Concat(
		[]string{"-O0", "-fno-lto", "-Wno-error", "-fdiagnostics-color=never"}, flags,
		[]string{"-o", path + ".o", path + ".c"})...)
	return path + ".o", err
}
