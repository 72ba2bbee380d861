// Package suite builds shims with the test extension, and runs the behaviour
// suite on them.
package suite

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cpyshim/cpyshim/gen"
	"github.com/cpyshim/cpyshim/gen/internal/cc"
	"github.com/cpyshim/cpyshim/gen/internal/module"
	"github.com/cpyshim/cpyshim/gen/internal/python"
	embedded "github.com/cpyshim/cpyshim/tests/suite"
)

// ErrFailed means that the suite ran, and a test failed or crashed.
var ErrFailed = errors.New("the behaviour suite failed")

// A Job is one build and run of the suite.
type Job struct {
	Shims    []gen.File // every part, under the default prefix
	Compiler *cc.Compiler
	Headers  *python.Interpreter // what to compile against
	Python   *python.Interpreter // what to run in
	Args     []string            // for the runner
}

// Run does the job in a temporary folder, and writes its report to out.
func (j Job) Run(out io.Writer) (err error) {
	dir, err := os.MkdirTemp("", "cpyshim-test-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := j.build(dir); err != nil {
		return err
	}
	env, err := j.environment()
	if err != nil {
		return err
	}
	cmd := exec.Command(j.Python.Executable, append([]string{filepath.Join(dir, "runner.py")}, j.Args...)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, env, out, out
	if err := cmd.Run(); cmd.ProcessState.ExitCode() == 1 {
		return ErrFailed
	} else if err != nil {
		return fmt.Errorf("cannot run the suite in %s: %w", j.Python, err)
	}
	return nil
}

func (j Job) build(dir string) error {
	shims, err := module.Unpack(dir, j.Shims)
	if err != nil {
		return err
	}
	sources := []string{shims}
	names, _ := fs.Glob(embedded.FS, "*/*") // The pattern is well formed.
	for _, name := range names {
		data, err := embedded.FS.ReadFile(name)
		if err != nil {
			return err
		}
		file := filepath.Join(dir, path.Base(name))
		if err := os.WriteFile(file, data, 0o666); err != nil {
			return err
		}
		if path.Ext(name) == ".c" {
			sources = append(sources, file)
		}
	}
	// One library holds both modules, as the shims' symbols are hidden.
	return module.Link(j.Compiler, j.Headers, filepath.Join(dir, "cpyshim"+j.Python.ExtSuffix), sources...)
}

// environment lets an ordinary interpreter load a module that CFLAGS built
// with AddressSanitizer. The user's own settings win.
func (j Job) environment() ([]string, error) {
	env := []string{"UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1"}
	if slices.ContainsFunc(j.Compiler.CFlags, func(flag string) bool {
		return strings.HasPrefix(flag, "-fsanitize=") && strings.Contains(flag, "address")
	}) {
		runtime, err := j.Compiler.Run(nil, "-print-file-name=libasan.so")
		if err != nil {
			return nil, err
		}
		// CPython itself leaks at exit; the suite counts references instead.
		env = append(env, "LD_PRELOAD="+strings.TrimSpace(runtime),
			"ASAN_OPTIONS=detect_leaks=0:detect_stack_use_after_return=0")
		if !j.Python.Target.FreeThreaded() { // Those builds must use their own allocator.
			env = append(env, "PYTHONMALLOC=malloc")
		}
	}
	return append(env, os.Environ()...), nil
}
