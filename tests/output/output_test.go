//go:build python

// Package output checks what a C programmer gets from the generated files.
package output

import (
	"debug/elf"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cpyshim/cpyshim/gen"
	"github.com/cpyshim/cpyshim/gen/spec"
	"github.com/cpyshim/cpyshim/tests/internal/harness"
	"github.com/cpyshim/cpyshim/tests/internal/pythons"
)

// compile builds every C file of a folder on its own, as a user would.
func compile(sh harness.Shell, dir string, py pythons.Python, flags string) {
	sh.T.Helper()
	sh.Run("sh", "-c", `cc -c -I"$1" `+flags+` "$0"/*.c`, dir, py.Include)
}

func TestSymbolsCarryThePrefixAndStayHidden(t *testing.T) {
	harness.EachTarget(t, func(t *testing.T, target spec.Target, py pythons.Python) {
		sh := harness.NewShell(t)
		compile(sh, harness.Path("out", target.Tag()), py, "")
		objects, _ := filepath.Glob(filepath.Join(sh.Dir, "*.o"))
		var visible []string
		for _, object := range objects {
			f, err := elf.Open(object)
			harness.Must(t, err)
			symbols, err := f.Symbols()
			harness.Must(t, err)
			harness.Must(t, f.Close())
			for _, s := range symbols {
				switch {
				case s.Section == elf.SHN_UNDEF || elf.ST_BIND(s.Info) == elf.STB_LOCAL:
				case elf.ST_VISIBILITY(s.Other) != elf.STV_HIDDEN || !strings.HasPrefix(s.Name, "cpyshim_"):
					visible = append(visible, s.Name)
				}
			}
		}
		if got := strings.Join(visible, " "); got != "PyInit_cpyshim" {
			t.Errorf("visible or unprefixed: %s", got)
		}
	})
}

func TestEachPartStandsAlone(t *testing.T) {
	t.Parallel()
	target, py := harness.AnyPython(t)
	for _, parts := range append(gen.Parts()[:len(gen.Parts())-2], "hook,ext", "traceback,ext") {
		sh := harness.NewShell(t)
		sh.Run("cpyshim", "generate", "-bundle", "-o", ".", "-parts", parts, string(target))
		// A hidden symbol that is left undefined fails the link.
		sh.Run("sh", "-c", `printf '#include "%s"\n' *.c | cc -xc -shared -fPIC -Wall -Wextra -Werror -isystem "$0" -`, py.Include)
	}
}

func TestWrongHeadersAreRefusedByName(t *testing.T) {
	harness.EachTarget(t, func(t *testing.T, target spec.Target, py pythons.Python) {
		other := map[bool]spec.Target{true: "3.14", false: "3.14t"}[target == "3.14t"]
		sh := harness.NewShell(t)
		sh.Run("cpyshim", "generate", "-bundle", "-o", ".", string(other))
		for _, file := range []string{harness.Path("out", other.Tag(), "cpyshim_frame.c"), "cpyshim_frame.c"} {
			out := sh.Expect(1, "cc", "-fsyntax-only", "-I"+py.Include, file)
			harness.Contains(t, out, `#error "these shims are for CPython `+string(other)+";", py.Version)
		}
	})
}

func TestWrongInterpreterIsRefusedByName(t *testing.T) {
	harness.EachTarget(t, func(t *testing.T, built spec.Target, py pythons.Python) {
		sh := harness.NewShell(t, "CFLAGS=-O0")
		library := strings.TrimSpace(sh.Run("cpyshim", "build", "-python", py.Path, "-o", "."))
		sh.Run("mv", library, "cpyshim.so")
		for _, running := range harness.Targets(t) {
			if other, ok := pythons.Find(running, nil); ok && running != built {
				harness.Contains(t, sh.Expect(1, other.Path, "-c", "import cpyshim"),
					fmt.Sprintf("ImportError: cpyshim was built for CPython %s, and this is CPython %s\n", built, running))
			}
		}
	})
}

func TestSpecsTextStaysText(t *testing.T) {
	t.Parallel()
	target, py := harness.AnyPython(t)
	sh := harness.NewShell(t)
	file := harness.Write(t, filepath.Join(sh.Dir, "a\n#error name \\\n\"*.yaml"), "extends: "+string(target)+`
includes: {stdio.h: "*/ oops /*/ **// \n#error reason \u202E ??/"}
exports: {Py_IsInitialized: "oops *\\\n/ oops\\"}`)
	sh.Run("cpyshim", "generate", "-o", ".", "-parts", "opcodes", file)
	sh.Run("sh", "-c", `cc -c -std=c11 -Wall -Werror -isystem "$0" */*.c`, py.Include)
}

func TestWrongFieldTypeFailsAStaticAssertion(t *testing.T) {
	t.Parallel()
	target, py := harness.AnyPython(t)
	sh := harness.NewShell(t)
	file := harness.Write(t, filepath.Join(sh.Dir, "my.yaml"), "extends: "+string(target)+"\nframe: {fields: {owner: {type: long}}}")
	sh.Run("cpyshim", "generate", "-o", ".", file)
	harness.Contains(t, sh.Expect(1, "cc", "-fsyntax-only", "-I"+py.Include, target.Tag()+"/cpyshim_frame.c"), "_PyInterpreterFrame.owner is not as the spec")
}

// The host also starts Python twice, which each runtime has to survive.
func TestTwoPrefixesInOneCxxProgram(t *testing.T) {
	harness.EachTarget(t, func(t *testing.T, target spec.Target, py pythons.Python) {
		sh, linkable := harness.NewShell(t).WithCgo(py)
		if !linkable {
			harness.Skip(t, py.Path+" has no libpython")
		}
		for _, prefix := range []string{"alpha", "beta"} {
			sh.Run("cpyshim", "generate", "-bundle", "-o", prefix, "-prefix", prefix)
			sh.Run("sh", "-c", `printf '#include "%s"\n' "$0"/*.c | cc -xc -c -o "$0.o" -I"$1" -`, prefix, py.Include)
		}
		sh.Run("sh", "-c", `c++ -Ialpha -Ibeta $CGO_CFLAGS "$0" *.o $CGO_LDFLAGS -o host`, harness.Path("tests", "output", "testdata", "host.cpp"))
		if got, want := sh.Run("./host", py.Path), strings.Repeat(string(target)+" alpha beta original 1 1\n", 2); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
