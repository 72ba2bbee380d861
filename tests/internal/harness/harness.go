// Package harness is what the tests that need real interpreters share.
package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cpyshim/cpyshim/gen/spec"
	"github.com/cpyshim/cpyshim/tests/internal/pythons"
)

// Path returns a path within the checkout.
func Path(elements ...string) string {
	return filepath.Join(append([]string{pythons.Root()}, elements...)...)
}

// Skip skips a test, and adds the reason to the file that CPYSHIM_SKIPS names,
// so that make can show it although go test does not.
func Skip(t *testing.T, reason string) {
	t.Helper()
	if path := os.Getenv("CPYSHIM_SKIPS"); path != "" {
		f, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
		Must(t, err)
		_, err = fmt.Fprintf(f, "SKIPPED %s: %s\n", t.Name(), reason)
		Must(t, err)
		Must(t, f.Close())
	}
	t.Skip(reason)
}

// Tool returns the path of a program that a test needs. Its absence is a skip,
// except where .ci/run has installed everything.
func Tool(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CPYSHIM_ALL_TOOLS") != "" {
		t.Fatal(err)
	} else if err != nil {
		Skip(t, name+" is not on PATH; Debian has a package of that name")
	}
	return path
}

// Python returns an interpreter for a target. A test for a target that PY
// leaves out is skipped; one for a missing target is too, or fails in CI.
func Python(t *testing.T, target spec.Target) pythons.Python {
	t.Helper()
	if !slices.Contains(Targets(t), target) {
		Skip(t, "PY leaves out "+string(target))
	}
	py, ok := pythons.Find(target, nil)
	if !ok && os.Getenv("CI") == "true" {
		t.Fatal(pythons.Advice(target))
	} else if !ok {
		Skip(t, pythons.Advice(target))
	}
	return py
}

// Targets returns the selected targets.
func Targets(t *testing.T) []spec.Target {
	t.Helper()
	targets, err := pythons.Selected()
	Must(t, err)
	return targets
}

// EachTarget runs a parallel subtest for each selected target.
func EachTarget(t *testing.T, test func(*testing.T, spec.Target, pythons.Python)) {
	t.Parallel()
	for _, target := range Targets(t) {
		t.Run(string(target), func(t *testing.T) {
			t.Parallel()
			test(t, target, Python(t, target))
		})
	}
}

// AnyPython returns the first selected target that is installed.
func AnyPython(t *testing.T) (spec.Target, pythons.Python) {
	t.Helper()
	for _, target := range Targets(t) {
		if py, ok := pythons.Find(target, nil); ok {
			return target, py
		}
	}
	return "", Python(t, Targets(t)[0])
}

// Must ends the test if there is an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Write makes a file, with its folders, and returns its path.
func Write(t *testing.T, path, text string) string {
	t.Helper()
	Must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	Must(t, os.WriteFile(path, []byte(text), 0o777))
	return path
}

// Contains checks that text has each of the wanted pieces.
func Contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("missing %q in:\n%s", want, text)
		}
	}
}

// A Shell runs commands in one folder, with additions to the environment.
type Shell struct {
	T   *testing.T
	Dir string
	Env []string
}

// NewShell returns a Shell in an empty folder outside the checkout.
func NewShell(t *testing.T, env ...string) Shell { return Shell{t, t.TempDir(), env} }

// Try returns a command's output, from both streams, and its exit status.
func (s Shell) Try(name string, args ...string) (string, int) {
	s.T.Helper()
	if name == "cpyshim" {
		name = CLI(s.T)
	}
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = s.Dir, append(os.Environ(), append(s.Env, "PWD="+s.Dir)...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		s.T.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// Expect returns the output of a command that must exit with the given status.
func (s Shell) Expect(status int, name string, args ...string) string {
	s.T.Helper()
	out, got := s.Try(name, args...)
	if got != status {
		s.T.Fatalf("%s %s: exit status %d, want %d\n%s", name, strings.Join(args, " "), got, status, out)
	}
	return out
}

// Run returns the output of a command that must succeed.
func (s Shell) Run(name string, args ...string) string {
	s.T.Helper()
	return s.Expect(0, name, args...)
}

// WithCgo returns a Shell whose go command embeds an interpreter, or false if
// that has no shared library.
func (s Shell) WithCgo(py pythons.Python) (Shell, bool) {
	s.T.Helper()
	out, status := s.Try("cpyshim", "env", "-python", py.Path)
	if strings.Contains(out, "no shared libpython") {
		s.Env = append(s.Env, "CGO_CFLAGS=-O1 -I"+py.Include, "CGO_LDFLAGS=-Wl,--unresolved-symbols=ignore-all")
		return s, false
	} else if status != 0 {
		s.T.Fatal(out)
	}
	out = s.Run("sh", "-c", out+`printf 'CGO_CFLAGS=%s\nCGO_LDFLAGS=%s' "$CGO_CFLAGS" "$CGO_LDFLAGS"`)
	s.Env = append(s.Env, strings.Split(out, "\n")...)
	return s, true
}

var buildCLI = sync.OnceValues(func() ([]byte, error) {
	cmd := exec.Command("go", "build", "-o", "bin/cpyshim", "./gen/cmd/cpyshim")
	cmd.Dir = pythons.Root()
	return cmd.CombinedOutput()
})

// CLI returns the path of an up-to-date cpyshim binary.
func CLI(t *testing.T) string {
	t.Helper()
	if out, err := buildCLI(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return Path("bin", "cpyshim")
}
