//go:build python

// Package bindings runs the Go tests in testdata on each target's package.
package bindings

import (
	"encoding/json"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/cpyshim/cpyshim/gen/spec"
	"github.com/cpyshim/cpyshim/tests/internal/harness"
	"github.com/cpyshim/cpyshim/tests/internal/pythons"
)

func TestBindings(t *testing.T) {
	harness.EachTarget(t, func(t *testing.T, target spec.Target, py pythons.Python) {
		sh, linkable := harness.Shell{T: t, Dir: harness.Path()}.WithCgo(py)
		pkg := "./out/" + target.Tag()

		// One set of tests serves every target: the overlay changes their import.
		overlay := map[string]string{}
		files, _ := filepath.Glob(harness.Path("tests", "bindings", "testdata", "*.go"))
		for _, file := range files {
			source, err := os.ReadFile(file)
			harness.Must(t, err)
			overlay[file] = harness.Write(t, filepath.Join(t.TempDir(), filepath.Base(file)),
				strings.ReplaceAll(string(source), "out/cp311", "out/"+target.Tag()))
		}
		data, err := json.Marshal(map[string]any{"Replace": overlay})
		harness.Must(t, err)
		flags := []string{"-tags", target.Tag(), "-overlay", harness.Write(t, filepath.Join(t.TempDir(), "overlay.json"), string(data))}

		sh.Run("go", slices.Concat([]string{"build"}, flags, []string{pkg})...)
		sh.Run("go", slices.Concat([]string{"vet"}, flags, []string{pkg, "./tests/bindings/testdata"})...)
		if !linkable {
			harness.Skip(t, "compiled and vetted, but not run: "+py.Path+" has no libpython")
		}
		out := sh.Run("go", slices.Concat([]string{"test", "-count=1", "-v"}, flags, []string{"./tests/bindings/testdata"})...)
		harness.Contains(t, out, "--- PASS: TestEvalFrameFuncReadsLocalsAndReplacesCode", "running Python "+py.Version)
	})
}

// exportedAPI returns the declaration of each exported name, field and method.
func exportedAPI(t *testing.T, target spec.Target, py pythons.Python) []string {
	sh, _ := harness.Shell{T: t, Dir: harness.Path()}.WithCgo(py)
	loaded, err := packages.Load(&packages.Config{
		Mode:       packages.NeedTypes,
		Dir:        sh.Dir,
		Env:        append(os.Environ(), sh.Env...),
		BuildFlags: []string{"-tags", target.Tag()},
	}, "./out/"+target.Tag())
	harness.Must(t, err)
	if len(loaded[0].Errors) > 0 {
		t.Fatal(loaded[0].Errors)
	}
	var api []string
	add := func(owner string, o types.Object) {
		line := owner + o.Name()
		if _, isType := o.(*types.TypeName); !isType {
			line += " " + types.TypeString(o.Type(), (*types.Package).Name)
		}
		if o.Exported() {
			api = append(api, line)
		}
	}
	scope := loaded[0].Types.Scope()
	for _, name := range scope.Names() {
		o := scope.Lookup(name)
		add("", o)
		if _, isType := o.(*types.TypeName); !isType || !o.Exported() {
			continue
		}
		for method := range o.Type().(*types.Named).Methods() {
			add(name+".", method)
		}
		if s, ok := o.Type().Underlying().(*types.Struct); ok {
			for field := range s.Fields() {
				add(name+".", field)
			}
		} else {
			api = append(api, name+" = "+types.TypeString(o.Type().Underlying(), (*types.Package).Name))
		}
	}
	slices.Sort(api)
	return api
}

// Every target is held to one list, which is also what a release promises.
func TestEveryTargetHasTheSameAPI(t *testing.T) {
	harness.EachTarget(t, func(t *testing.T, target spec.Target, py pythons.Python) {
		got := strings.Join(exportedAPI(t, target, py), "\n") + "\n"
		want, err := os.ReadFile("api.txt")
		harness.Must(t, err)
		if strings.Contains(got, "_Ctype") {
			t.Errorf("a C type shows in the API:\n%s", got)
		}
		if got != string(want) {
			t.Errorf("the API is not that in api.txt:\n%s", got)
		}
	})
}

// Threads that hold the GIL attach at once, and Stop refuses what it did not start.
func TestAttachToARunningPython(t *testing.T) {
	t.Parallel()
	py := harness.Python(t, "3.11")
	sh, linkable := harness.Shell{T: t, Dir: harness.Path()}.WithCgo(py)
	if !linkable {
		harness.Skip(t, py.Path+" has no libpython")
	}
	library := filepath.Join(t.TempDir(), "attach.so")
	sh.Run("go", "build", "-tags", "cp311", "-buildmode=c-shared", "-o", library, "./tests/bindings/testdata/attach")
	harness.Contains(t, sh.Run("timeout", "60", py.Path, "-S", "-c", `
import ctypes, sys, threading
join, joined = ctypes.PyDLL(sys.argv[1]).join, []
threads = [threading.Thread(target=lambda: joined.append(join())) for _ in range(3)]
[t.start() for t in threads], [t.join() for t in threads]
print(sorted(joined))`, library), "[0, 0, 0, True, True, True]")
}
