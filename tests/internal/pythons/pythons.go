// Package pythons finds and installs the interpreters that the tests run in.
package pythons

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/cpyshim/cpyshim/gen/spec"
)

// A Python is an installed CPython that has its headers.
type Python struct {
	Path     string
	Version  string
	Include  string
	HasTests bool // it has CPython's own test package
}

// Root returns the top of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

func toolsDir() string { return filepath.Join(Root(), ".tools", "python") }

// Selected returns the targets that the variable PY lists, or else all.
func Selected() ([]spec.Target, error) {
	var targets []spec.Target
	for name := range strings.FieldsSeq(os.Getenv("PY")) {
		target, _ := spec.ParseTarget(name)
		if !target.Builtin() {
			return nil, fmt.Errorf("PY names %q, and the targets are %v", name, spec.Builtins())
		}
		targets = append(targets, target)
	}
	if targets == nil {
		return spec.Builtins(), nil
	}
	return targets, nil
}

const query = `
import os, platform, sys, sysconfig as s
print(platform.python_implementation(), "%d.%d" % sys.version_info[:2] + "t" * bool(s.get_config_var("Py_GIL_DISABLED")))
print(sys.executable, platform.python_version(), s.get_path("include"), sep="\n")
print(os.path.exists(os.path.join(s.get_path("stdlib"), "test", "test_generators.py")))
`

// Inspect returns the interpreter at a path, if it is usable for the target.
func Inspect(path string, target spec.Target) (Python, bool) {
	out, err := exec.Command(path, "-I", "-c", query).Output()
	lines := strings.Split(string(out), "\n")
	if err != nil || len(lines) < 5 || lines[0] != "CPython "+string(target) {
		return Python{}, false
	}
	_, err = os.Stat(filepath.Join(lines[3], "internal", "pycore_frame.h"))
	return Python{lines[1], lines[2], lines[3], lines[4] == "True"}, err == nil
}

// Find returns the first interpreter for a target that accept likes (any, if it
// is nil): of those that we installed, then on PATH, then pyenv's, conda's and uv's.
func Find(target spec.Target, accept func(Python) bool) (Python, bool) {
	name := "python" + string(target)
	home, _ := os.UserHomeDir() // With no home, its patterns match nothing.
	under := func(variable, fallback, pattern string) string {
		if root := os.Getenv(variable); root != "" {
			return filepath.Join(root, pattern)
		}
		return filepath.Join(home, fallback, pattern)
	}
	folders := slices.Concat(
		[]string{filepath.Join(toolsDir(), string(target), "bin"), filepath.Join(toolsDir(), "uv", "*", "bin")},
		filepath.SplitList(os.Getenv("PATH")),
		[]string{
			under("PYENV_ROOT", ".pyenv", "versions/*/bin"),
			under("MAMBA_ROOT_PREFIX", "micromamba", "envs/*/bin"),
			filepath.Join(home, ".conda", "envs", "*", "bin"),
			filepath.Join(home, "*conda3", "envs", "*", "bin"),
			filepath.Join(home, "miniforge3", "envs", "*", "bin"),
			under("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python", "*/bin"),
		})
	for _, folder := range folders {
		paths, _ := filepath.Glob(filepath.Join(folder, name)) // A bad pattern matches nothing.
		for _, path := range paths {
			if py, ok := Inspect(path, target); ok && (accept == nil || accept(py)) {
				return py, true
			}
		}
	}
	return Python{}, false
}

// ErrNoInstaller means that there is nothing to install an interpreter with.
var ErrNoInstaller = errors.New("none of micromamba, mamba, conda and uv is on PATH")

// Install puts a release in the checkout's .tools folder, unless it is there.
// The patch is a number, or "" for the newest.
func Install(target spec.Target, patch string) (Python, error) {
	version, flavour := target.Series(), strings.TrimPrefix(string(target), target.Series())
	if patch != "" {
		version += "." + patch
	}
	prefix := filepath.Join(toolsDir(), version+flavour)
	if py, ok := Inspect(filepath.Join(prefix, "bin", "python"), target); ok {
		return py, nil
	}
	packages := []string{"python=" + version}
	if target.FreeThreaded() {
		packages[0] += "=*_" + target.Tag()
	} else {
		packages = append(packages, "python_abi=*=*_"+target.Tag())
	}
	for _, tool := range []string{"micromamba", "mamba", "conda", "uv"} {
		if _, err := exec.LookPath(tool); err != nil {
			continue
		}
		args := append([]string{"create", "-q", "-y", "-p", prefix, "--override-channels", "-c", "conda-forge", "setuptools"}, packages...)
		pattern := filepath.Join(prefix, "bin", "python")
		if tool == "uv" {
			dir := filepath.Join(toolsDir(), "uv")
			args = []string{"python", "install", "--no-bin", "--install-dir", dir, version + flavour}
			pattern = filepath.Join(dir, "cpython-"+version+"[.+-]*", "bin", "python")
		}
		fmt.Fprintf(os.Stderr, "installing Python %s%s with %s\n", version, flavour, tool)
		if out, err := exec.Command(tool, args...).CombinedOutput(); err != nil {
			return Python{}, fmt.Errorf("%s could not install it (%w): %s", tool, err, bytes.TrimSpace(out))
		}
		paths, _ := filepath.Glob(pattern)
		for _, path := range slices.Backward(paths) {
			if py, ok := Inspect(path, target); ok {
				return py, nil
			}
		}
		return Python{}, fmt.Errorf("%s installed no usable Python %s%s", tool, version, flavour)
	}
	return Python{}, ErrNoInstaller
}

// Advice says how to get a missing interpreter.
func Advice(target spec.Target) string {
	return fmt.Sprintf("no python%s with C headers was found; install one, or put micromamba, conda or uv on PATH", target)
}
