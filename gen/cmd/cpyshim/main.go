// Cpyshim generates C shims for CPython's private frame code, with a frame
// evaluation runtime and cgo bindings. Run "cpyshim help" for its commands.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/cpyshim/cpyshim/gen/internal/suggest"
	"github.com/cpyshim/cpyshim/gen/spec"
)

func main() {
	os.Exit(run(os.Args[1:], os.Stdout, os.Stderr))
}

// errFindings means that a command worked, and has reported something amiss.
var errFindings = errors.New("findings")

type command struct {
	name     string
	synopsis string // what follows the name
	summary  string
	min, max int // how many arguments it takes; a max of -1 is any number
	// setup declares the flags, and returns what to do once they are parsed.
	setup func(flags *flag.FlagSet) action
}

type action func(args []string, out *output) error

func commands() []command {
	return []command{
		generateCommand, diffCommand, listCommand, showCommand, schemaCommand, envCommand,
		verifyCommand, testCommand, draftCommand, buildCommand, versionCommand, helpCommand(),
	}
}

func findCommand(name string) (command, error) {
	var names []string
	for _, c := range commands() {
		if c.name == name {
			return c, nil
		}
		names = append(names, c.name)
	}
	return command{}, errors.New(suggest.Unknown("command", name, names))
}

// run returns the exit status: 0 if all is well, 1 for findings, else 2.
func run(args []string, stdout, stderr io.Writer) int {
	diagnostics := &output{w: stderr}
	if len(args) == 0 {
		printOverview(diagnostics)
		return 2
	}
	out := &output{w: stdout}
	err := dispatch(args[0], args[1:], out)
	switch {
	case out.err != nil:
		err = out.err
	case err == nil:
		return 0
	case errors.Is(err, errFindings):
		return 1
	}
	report(err, diagnostics)
	return 2
}

func dispatch(name string, args []string, out *output) error {
	if slices.Contains([]string{"-h", "-help", "--help"}, name) {
		name = "help"
	} else if name == "-version" || name == "--version" {
		name = "version"
	}
	c, err := findCommand(name)
	if err != nil {
		return err
	}
	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	do := c.setup(flags)
	args, err = parseFlags(flags, args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		printHelp(c, out)
		return nil
	case err == nil && (len(args) < c.min || c.max >= 0 && len(args) > c.max):
		err = errors.New("wrong number of arguments")
	}
	if err != nil {
		return fmt.Errorf("%w\nusage: cpyshim %s %s", err, c.name, c.synopsis)
	}
	return do(args, out)
}

// parseFlags returns the arguments, among which flags may stand until "--".
func parseFlags(flags *flag.FlagSet, words []string) ([]string, error) {
	var args []string
	for {
		if err := flags.Parse(words); err != nil {
			if name, ok := strings.CutPrefix(err.Error(), "flag provided but not defined: "); ok {
				var known []string
				flags.VisitAll(func(f *flag.Flag) { known = append(known, "-"+f.Name) })
				err = fmt.Errorf("unknown flag %q%s", name, suggest.Hint(name, known))
			}
			return nil, err
		}
		rest := flags.Args()
		if used := len(words) - len(rest); len(rest) == 0 || used > 0 && words[used-1] == "--" {
			return append(args, rest...), nil
		}
		args, words = append(args, rest[0]), rest[1:]
	}
}

// report prints each of a run's errors once.
func report(err error, diagnostics *output) {
	seen := map[string]bool{}
	var walk func(err error)
	walk = func(err error) {
		var lines []string
		switch err := err.(type) { //nolint:errorlint // It walks the tree, and looks at each node itself.
		case interface{ Unwrap() []error }:
			for _, inner := range err.Unwrap() {
				walk(inner)
			}
		case spec.Errors:
			lines = strings.Split(err.Error(), "\n")
		default:
			lines = []string{"cpyshim: " + err.Error()}
		}
		for _, line := range lines {
			if !seen[line] {
				diagnostics.printf("%s\n", line)
			}
			seen[line] = true
		}
	}
	walk(err)
}
