// Package module compiles generated shims, with the C compiler alone.
package module

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/cpyshim/cpyshim/gen"
	"github.com/cpyshim/cpyshim/gen/internal/cc"
	"github.com/cpyshim/cpyshim/gen/internal/python"
	"github.com/cpyshim/cpyshim/gen/spec"
)

// Unpack writes files into dir, without their folder. It returns the path of
// one C file that includes all the others, so that Python's headers are parsed
// once and not twenty times.
func Unpack(dir string, files []gen.File) (string, error) {
	var unit strings.Builder
	for _, f := range files {
		name := path.Base(f.Path)
		if err := os.WriteFile(filepath.Join(dir, name), f.Data, 0o666); err != nil {
			return "", err
		}
		if path.Ext(name) == ".c" {
			fmt.Fprintf(&unit, "#include %q\n", name)
		}
	}
	source := filepath.Join(dir, "all-shims.c")
	return source, os.WriteFile(source, []byte(unit.String()), 0o666)
}

// CheckTarget fails unless a spec is for the given interpreter.
func CheckTarget(s *spec.Spec, py *python.Interpreter) error {
	if s.Target != py.Target {
		return fmt.Errorf("%s is for Python %s, and the interpreter is %s; give a matching one with -python",
			s.File, s.Target, py)
	}
	return nil
}

// Link compiles C sources into an extension module for py.
func Link(compiler *cc.Compiler, py *python.Interpreter, output string, sources ...string) error {
	args := slices.Concat(cc.Strict, []string{"-shared", "-fPIC", "-pthread", "-o", output}, sources, compiler.LDFlags)
	if runtime.GOOS == "darwin" {
		args = append(args, "-undefined", "dynamic_lookup")
	}
	_, err := compiler.Run(append([]string{"-O2"}, py.CFlags()...), args...)
	return err
}
