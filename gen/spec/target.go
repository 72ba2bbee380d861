package spec

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/cpyshim/cpyshim/specs"
)

// A Target is a CPython series and build flavour, such as "3.12" or "3.14t".
type Target string

const targetPattern = `^3\.(0|[1-9][0-9]?)t?$`

var targetRE = regexp.MustCompile(targetPattern)

// ParseTarget reads a name such as "3.12", "cp312" or "3.14t".
func ParseTarget(name string) (Target, bool) {
	if rest, ok := strings.CutPrefix(name, "cp3"); ok {
		name = "3." + rest
	}
	return Target(name), targetRE.MatchString(name)
}

// Tag returns the name of the target's folder and Go build tag: "cp312".
func (t Target) Tag() string { return "cp" + strings.Replace(string(t), ".", "", 1) }

// Series returns the target without its flavour: "3.14" for "3.14t".
func (t Target) Series() string { return strings.TrimSuffix(string(t), "t") }

// FreeThreaded reports whether the target is a build without the GIL.
func (t Target) FreeThreaded() bool { return strings.HasSuffix(string(t), "t") }

// Builtins returns the targets whose specs are embedded, in file name order.
func Builtins() []Target {
	files, _ := fs.Glob(specs.FS, "*.yaml") // The pattern is well formed.
	targets := make([]Target, len(files))
	for i, file := range files {
		targets[i] = Target(strings.TrimSuffix(file, ".yaml"))
	}
	return targets
}

// Builtin reports whether the target's spec is embedded.
func (t Target) Builtin() bool { return slices.Contains(Builtins(), t) }
