//go:build python

// Package commands tests the commands that look at an interpreter.
package commands

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cpyshim/cpyshim/gen/spec"
	"github.com/cpyshim/cpyshim/tests/internal/harness"
	"github.com/cpyshim/cpyshim/tests/internal/pythons"
)

func eachCompiler(t *testing.T, test func(harness.Shell)) {
	for _, cc := range []string{"gcc", "clang"} {
		t.Run(cc, func(t *testing.T) { test(harness.NewShell(t, "CC="+harness.Tool(t, cc))) })
	}
}

func TestBuiltinSpecsVerify(t *testing.T) {
	harness.EachTarget(t, func(t *testing.T, target spec.Target, py pythons.Python) {
		eachCompiler(t, func(sh harness.Shell) {
			harness.Contains(sh.T, sh.Run("cpyshim", "verify", "-python", py.Path), "ok: "+string(target)+".yaml")
		})
	})
}

func TestVerifyReportsEachMismatchAtItsLine(t *testing.T) {
	t.Parallel()
	py := harness.Python(t, "3.12")
	eachCompiler(t, func(sh harness.Shell) {
		harness.Write(sh.T, filepath.Join(sh.Dir, "my spec.yaml"), `extends: 3.12
includes: {internal/pycore_nope.h: gone}
exports: {_PyFrame_ClearExceptCode: hidden}
frame:
  fields:
    f_extra: {type: int, role: zero}
    return_offset: {type: uint32_t}
    stacktop: {type: signed int}
function:
  fields: {func_typeparams: null}
locals: {kinds: {cell: CO_FAST_NOPE}}
accessors:
  frame_size: code->co_nope
  frame_lasti: _PyInterpreterFrame_LASTI(frame->f_code)
  ref_close: Py_Nope(ref)
`)
		out := sh.Expect(1, "cpyshim", "verify", "-python", py.Path, "my spec.yaml")
		want := []string{
			"my spec.yaml:2:12: the interpreter has no header internal/pycore_nope.h",
			"my spec.yaml:3:11: the interpreter does not export _PyFrame_ClearExceptCode",
			"my spec.yaml:6:5: _PyInterpreterFrame has no field f_extra",
			`my spec.yaml:7:5: _PyInterpreterFrame.return_offset is "uint16_t", and the spec says "uint32_t"`,
			"my spec.yaml:10:3: PyFunctionObject has the field func_typeparams (PyObject *), which the spec lacks",
			"my spec.yaml:11:18: the headers do not define CO_FAST_NOPE",
			"my spec.yaml:13:3: the accessor frame_size does not compile",
			"my spec.yaml:14:3: the accessor frame_lasti does not compile",
			"my spec.yaml:15:3: the accessor ref_close does not compile",
		}
		if harness.Contains(sh.T, out, want...); strings.Count(out, "\n") != len(want) {
			sh.T.Errorf("want %d findings:\n%s", len(want), out)
		}
	})
}

func TestVerifyLooksAtTheCompiledShims(t *testing.T) {
	t.Parallel()
	py, sh := harness.Python(t, "3.12"), harness.NewShell(t)
	harness.Write(t, filepath.Join(sh.Dir, "my.yaml"),
		"extends: 3.12\naccessors: {frame_lasti: _PyFrame_GetFrameObject(frame)->f_lineno}\nopcodes: {definitions: [_PyOpcode_Caches, _PyOpcode_Deopt]}")
	var result struct {
		OK       bool
		Findings []struct{ Kind, Name string }
	}
	harness.Must(t, json.Unmarshal([]byte(sh.Expect(1, "cpyshim", "verify", "-json", "-python", py.Path, "my.yaml")), &result))
	harness.Contains(t, fmt.Sprint(result), "{false", "{absent_export _PyFrame_MakeAndSetFrameObject}", "{bad_shims _PyOpcode_Jump}")
}

func TestVerifyHonoursCFLAGS(t *testing.T) {
	t.Parallel()
	target, py := harness.AnyPython(t)
	sh := harness.NewShell(t)
	harness.Write(t, filepath.Join(sh.Dir, "my.yaml"), "extends: "+string(target)+"\naccessors: {frame_size: MY_SIZE}")
	sh.Expect(1, "cpyshim", "verify", "-python", py.Path, "my.yaml")
	sh.Env = []string{`CFLAGS=-O3 -flto -g0 -Wall -Wextra -Werror "-DMY_SIZE=(1 + 2)"`}
	sh.Run("cpyshim", "verify", "-python", py.Path, "my.yaml")
}

func TestDraftFindsWhatChangedAndLeavesTheDecisions(t *testing.T) {
	for _, c := range []struct {
		from, to spec.Target
		want     []string
	}{
		{"3.11", "3.12", []string{"f_func: null", `f_funcobj: {type: "PyObject *", role: "TODO`, "func_typeparams: {", "hidden: CO_FAST_HIDDEN"}},
		{"3.12", "3.13", []string{"f_executable: {", "clear_and_pop: exported", "internal/pycore_ceval.h"}},
		{"3.13", "3.14", []string{"func_annotate: {", "internal/pycore_interpframe.h", `ref_empty: "TODO`}},
		{"3.14", "3.14t", []string{"tlbc_index: {"}},
	} {
		t.Run(string(c.to), func(t *testing.T) {
			t.Parallel()
			sh := harness.NewShell(t)
			draft := sh.Run("cpyshim", "draft", "-python", harness.Python(t, c.to).Path, "-from", string(c.from))
			harness.Contains(t, draft, c.want...)
			refusal := sh.Expect(2, "cpyshim", "generate", harness.Write(t, filepath.Join(sh.Dir, "new.yaml"), draft))
			if n := strings.Count(draft, "TODO"); strings.Count(refusal, "undecided: TODO") != n || strings.Count(refusal, "\n") != n {
				t.Errorf("want an error for each of %d decisions, and no other:\n%s", n, refusal)
			}
		})
	}
}

func TestDraftOf315IsTheBuiltinSpec(t *testing.T) {
	t.Parallel()
	sh := harness.NewShell(t)
	draft := sh.Run("cpyshim", "draft", "-python", harness.Python(t, "3.15").Path, "-from", "3.14")
	sh.Run("cpyshim", "diff", "-spec", "3.15", harness.Write(t, filepath.Join(sh.Dir, "new.yaml"), draft))
}

func TestVirtualEnvironmentsShimsAndSpaces(t *testing.T) {
	t.Parallel()
	_, py := harness.AnyPython(t)
	sh := harness.NewShell(t, "CFLAGS=-O0")
	sh.Run(py.Path, "-m", "venv", "--without-pip", "my env")
	harness.Write(t, filepath.Join(sh.Dir, "json.py"), "raise SystemExit('the working folder was imported')")
	shim := harness.Write(t, filepath.Join(sh.Dir, "my shims", "python"), "#!/bin/sh\necho hello\nexec '"+sh.Dir+"/my env/bin/python' \"$@\"\n")
	sh.Run("cpyshim", "verify", "-python", shim)
	sh.Run("cpyshim", "build", "-python", "my env/bin/python", "-o", "my modules", "-prefix", "py", "-parts", "traceback")
	sh.Dir = filepath.Join(sh.Dir, "my modules")
	harness.Contains(t, sh.Run(shim, "-c", "import py; print(len(py.capture()), hasattr(py, 'reset'))"), "1 False")
}

// pretending returns an interpreter that runs Python source before its own -c.
func pretending(t *testing.T, py pythons.Python, source string) string {
	dir := t.TempDir()
	harness.Write(t, filepath.Join(dir, "sitecustomize.py"), "import platform, sys, sysconfig\n"+source)
	return harness.Write(t, filepath.Join(dir, "python"), fmt.Sprintf("#!/bin/sh\nPYTHONPATH='%s' exec '%s' \"$@\"\n", dir, py.Path))
}

func TestWhatIsMissingIsNamedWithItsCure(t *testing.T) {
	t.Parallel()
	_, py := harness.AnyPython(t)
	for _, c := range []struct{ command, python, env, want string }{
		{"verify", py.Path, "CC=no-such-cc", `cannot find a C compiler \(tried no-such-cc\); install gcc or clang`},
		{"verify", py.Path, "CFLAGS=-fno-such-flag", "check CC, CFLAGS"},
		{"verify", "true", "", "did not answer as a Python"},
		{"build -o .", pretending(t, py, fmt.Sprintf("sysconfig.get_paths = lambda *_, real=sysconfig.get_paths: {**real(*_), 'include': %q, 'platinclude': %[1]q}",
			filepath.Dir(harness.Write(t, filepath.Join(t.TempDir(), "Python.h"), "")))), "", `is not supported.*use CPython 3\.11 or later`},
		{"env", "false", "", "does not run"},
		{"test", pretending(t, py, "platform.python_implementation = lambda: 'PyPy'"), "", "is PyPy.*give a CPython"},
		{"verify", pretending(t, py, "sysconfig.get_config_vars(); sys.version_info = (3, 40)"), "", `is not supported.*3\.11.*cpyshim draft`},
		{"draft", pretending(t, py, "sysconfig.get_config_vars().update(installed_base='/none', installed_platbase='/none')"), "", `no C headers.*python3\.\d+-dev`},
		{"env", pretending(t, py, "sysconfig.get_config_vars()['LDVERSION'] = '0'"), "", "no shared libpython.*--enable-shared"},
	} {
		out := harness.NewShell(t, strings.Fields(c.env)...).Expect(2, "cpyshim", append(strings.Fields(c.command), "-python", c.python)...)
		if !regexp.MustCompile(c.want).MatchString(out) {
			t.Errorf("want %q in %q", c.want, out)
		}
	}
}

func TestSpecForAnotherPython(t *testing.T) {
	t.Parallel()
	py, sh := harness.Python(t, "3.12"), harness.NewShell(t)
	harness.Contains(t, sh.Expect(1, "cpyshim", "verify", "-python", py.Path, "3.11"), "the interpreter is 3.12", "f_funcobj")
	harness.Contains(t, sh.Expect(2, "cpyshim", "build", "-o", ".", "-python", py.Path, "3.11"), "3.11", py.Version)
}

func TestEnvSurvivesAnAwkwardPath(t *testing.T) {
	t.Parallel()
	py, sh := harness.Python(t, "3.11"), harness.NewShell(t)
	prefix := filepath.Join(sh.Dir, "it's a $HOME, too")
	harness.Must(t, os.Symlink(filepath.Dir(filepath.Dir(py.Include)), prefix))
	moved := pretending(t, py, fmt.Sprintf(
		"v = sysconfig.get_config_vars(); v['LIBDIR'] = v['LIBDIR'].replace(sys.base_prefix, %[1]q, 1); v['installed_base'] = v['installed_platbase'] = %[1]q", prefix))
	sh, linkable := sh.WithCgo(pythons.Python{Path: moved})
	if !linkable {
		harness.Skip(t, py.Path+" has no libpython")
	}
	if !slices.ContainsFunc(sh.Env, func(v string) bool { return strings.Contains(v, prefix) }) {
		t.Fatal(sh.Env)
	}
	harness.Write(t, filepath.Join(sh.Dir, "main.go"),
		"package main\n// #include <Python.h>\nimport \"C\"\nfunc main() { println(C.GoString(C.Py_GetVersion())) }")
	harness.Contains(t, sh.Run("go", "run", "main.go"), py.Version)
}
