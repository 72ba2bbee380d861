// Package cc runs the C compiler that CC and CFLAGS describe.
package cc

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// A Compiler is a command, with the user's flags for compiling and linking.
type Compiler struct {
	Command []string
	CFlags  []string
	LDFlags []string
}

// FromEnvironment returns the compiler that CC names, or the first usual one.
func FromEnvironment() (*Compiler, error) {
	var c Compiler
	for name, words := range map[string]*[]string{"CC": &c.Command, "CFLAGS": &c.CFlags, "LDFLAGS": &c.LDFlags} {
		value := os.Getenv(name)
		var err error
		if name == "CC" && found(value) {
			*words = []string{value} // It may be a path with spaces.
		} else if *words, err = shellquote.Split(value); err != nil {
			return nil, fmt.Errorf("cannot read %s=%q: %w", name, value, err)
		}
	}
	candidates := []string{"cc", "gcc", "clang"}
	if len(c.Command) > 0 {
		candidates = c.Command[:1]
	}
	i := slices.IndexFunc(candidates, found)
	if i < 0 {
		return nil, fmt.Errorf("cannot find a C compiler (tried %s); install gcc or clang, or set CC to one",
			strings.Join(candidates, ", "))
	}
	if len(c.Command) == 0 {
		c.Command = candidates[i : i+1]
	}
	return &c, nil
}

func found(command string) bool {
	_, err := exec.LookPath(command)
	return err == nil
}

// A Failure is a run of the compiler that did not succeed.
type Failure struct {
	Command string
	Output  string
	Err     error
}

func (f *Failure) Error() string {
	return fmt.Sprintf("the C compiler %s failed (%v):\n%s", f.Command, f.Err, f.Output)
}

// Run passes defaults, which CFLAGS may override, and then args, which it may
// not. It returns standard output, or a [*Failure].
func (c *Compiler) Run(defaults []string, args ...string) (string, error) {
	cmd := exec.Command(c.Command[0], slices.Concat(c.Command[1:], defaults, c.CFlags, args)...)
	cmd.Env = append(os.Environ(), "LC_ALL=C") // Its messages are parsed.
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", &Failure{c.Command[0], strings.TrimSpace(stderr.String()), err}
	}
	return string(out), nil
}

// Strict makes errors of the warnings that mean a spec does not fit its Python.
var Strict = []string{
	"-Werror=implicit-function-declaration", "-Werror=int-conversion", "-Werror=incompatible-pointer-types",
}
