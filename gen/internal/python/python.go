// Package python asks an installed interpreter about itself.
package python

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cpyshim/cpyshim/gen/spec"
)

//go:embed query.py
var query string

// An Interpreter is an installed CPython.
type Interpreter struct {
	Executable     string // as it names itself, so behind any shim
	Implementation string
	Version        string // such as "3.12.1"
	Target         spec.Target
	Debug          bool
	IncludeDirs    []string
	LibDirs        []string
	LDVersion      string
	ExtSuffix      string
}

// Inspect runs the interpreter with the given path or command name.
func Inspect(name string) (*Interpreter, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return nil, fmt.Errorf("cannot find the interpreter %q (%w); install Python, or give its path with -python",
			name, errors.Unwrap(err))
	}
	var stderr bytes.Buffer
	cmd := exec.Command(path, "-c", query)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s does not run (%w); give a working Python with -python\n%s",
			path, err, bytes.TrimSpace(stderr.Bytes()))
	}
	// Start-up files may print too.
	_, answer, _ := bytes.Cut(out, []byte("\ninterpreter: "))
	var py Interpreter
	if err := json.NewDecoder(bytes.NewReader(answer)).Decode(&py); err != nil {
		return nil, fmt.Errorf("%s did not answer as a Python interpreter would; give one with -python", path)
	}
	if !strings.EqualFold(py.Implementation, "CPython") {
		return nil, fmt.Errorf("%s is %s, and the shims work only in CPython; give a CPython with -python",
			path, py.Implementation)
	}
	py.IncludeDirs = slices.Compact(py.IncludeDirs)
	return &py, nil
}

func (py *Interpreter) String() string {
	flavour := ""
	if py.Target.FreeThreaded() {
		flavour = "free-threaded "
	}
	return fmt.Sprintf("%sCPython %s (%s)", flavour, py.Version, py.Executable)
}

// Spec returns the built-in spec for the interpreter.
func (py *Interpreter) Spec() (*spec.Spec, error) {
	if !py.Target.Builtin() {
		return nil, fmt.Errorf(`%s is not supported: the built-in targets are %s; use one of those, `+
			`or start a spec for a newer Python with "cpyshim draft"`,
			py, builtinNames())
	}
	return spec.Load(string(py.Target))
}

// Header returns the path of one of the interpreter's headers, or "".
func (py *Interpreter) Header(name string) string {
	return firstExisting(py.IncludeDirs, name)
}

// FindHeader returns the first internal header that matches a pattern, or "".
func (py *Interpreter) FindHeader(pattern string) string {
	re := regexp.MustCompile(pattern)
	dir := py.Header("internal")
	entries, _ := os.ReadDir(dir) // What cannot be read has no match.
	for _, e := range entries {
		if text, err := os.ReadFile(filepath.Join(dir, e.Name())); err == nil && re.Match(text) {
			return "internal/" + e.Name()
		}
	}
	return ""
}

// RequireHeaders fails unless the headers that describe frames are installed.
func (py *Interpreter) RequireHeaders() error {
	switch {
	case py.Header("Python.h") == "":
		return fmt.Errorf("%s has no C headers: Python.h is not in %s; install its development package, such as python%s-dev",
			py, strings.Join(py.IncludeDirs, " or "), py.Target.Series())
	case py.Header("internal/pycore_frame.h") == "":
		return fmt.Errorf("%s is not supported: it has no internal/pycore_frame.h; use CPython 3.11 or later (the built-in targets are %s)",
			py, builtinNames())
	}
	return nil
}

func builtinNames() string { return strings.Trim(fmt.Sprint(spec.Builtins()), "[]") }

// CFlags returns the flags that compile C against the interpreter.
func (py *Interpreter) CFlags() []string {
	var flags []string
	if !py.Debug {
		flags = append(flags, "-DNDEBUG")
	}
	for _, dir := range py.IncludeDirs {
		// Not -isystem: gcc would then follow the symbolic links that make up
		// Debian's debug headers, and find the release build's pyconfig.h.
		flags = append(flags, "-I"+dir)
	}
	return flags
}

// LDFlags returns the flags that link a program to the interpreter's shared
// library, and let it find that library when it runs.
func (py *Interpreter) LDFlags() ([]string, error) {
	name := "python" + py.LDVersion
	library := firstExisting(py.LibDirs, "lib"+name+".so", "lib"+name+".dylib")
	if library == "" {
		return nil, fmt.Errorf("%s has no shared libpython (lib%s.so) in %s, so a Go program cannot embed it; "+
			"use a Python built with --enable-shared", py, name, strings.Join(slices.Compact(py.LibDirs), " or "))
	}
	dir := filepath.Dir(library)
	if strings.Contains(dir, ",") {
		return []string{"-L" + dir, "-l" + name, "-Xlinker", "-rpath", "-Xlinker", dir}, nil
	}
	return []string{"-L" + dir, "-l" + name, "-Wl,-rpath," + dir}, nil
}

func firstExisting(dirs []string, names ...string) string {
	for _, dir := range dirs {
		for _, name := range names {
			path := filepath.Join(dir, name)
			if _, err := os.Stat(path); err == nil {
				return path
			}
		}
	}
	return ""
}
