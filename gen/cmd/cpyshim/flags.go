package main

import (
	"errors"
	"flag"
	"strings"

	"github.com/cpyshim/cpyshim/gen"
	"github.com/cpyshim/cpyshim/gen/internal/cc"
	"github.com/cpyshim/cpyshim/gen/internal/python"
	"github.com/cpyshim/cpyshim/gen/spec"
)

// nonEmpty declares a string flag. An empty value is usually an unset shell
// variable, so it is refused and not taken as the default.
func nonEmpty(flags *flag.FlagSet, value *string, name, usage string) {
	flags.Func(name, usage, func(s string) error {
		if *value = s; s == "" {
			return errors.New("it cannot be empty")
		}
		return nil
	})
}

// optionFlags declares the flags that choose what is generated.
func optionFlags(flags *flag.FlagSet) *gen.Options {
	var o gen.Options
	flags.Func("parts", "only the `PARTS` in this list, and what they need: "+strings.Join(gen.Parts(), ","), func(s string) error {
		for part := range strings.SplitSeq(s, ",") {
			o.Parts = append(o.Parts, strings.TrimSpace(part))
		}
		return nil
	})
	nonEmpty(flags, &o.Prefix, "prefix", "the `NAME` that starts C symbols, macros and files, and names the Python module (default cpyshim)")
	return &o
}

func packageFlag(flags *flag.FlagSet, o *gen.Options) {
	nonEmpty(flags, &o.Package, "package", "the Go package's `NAME` (default: the prefix)")
}

func pythonFlag(flags *flag.FlagSet) *string {
	return flags.String("python", "python3", "the interpreter's `PATH` or command name")
}

// A toolchain is what compiling for one interpreter takes.
type toolchain struct {
	py       *python.Interpreter
	compiler *cc.Compiler
	spec     *spec.Spec
}

// findToolchain takes the spec from the optional argument, or else asks pick.
func findToolchain(name string, args []string, pick func(*python.Interpreter) (*spec.Spec, error)) (toolchain, error) {
	var t toolchain
	var pyErr, specErr, ccErr error
	t.py, pyErr = python.Inspect(name)
	if pyErr == nil {
		pyErr = t.py.RequireHeaders()
	}
	if len(args) > 0 {
		t.spec, specErr = spec.Load(args[0])
	} else if pyErr == nil {
		t.spec, specErr = pick(t.py)
	}
	t.compiler, ccErr = cc.FromEnvironment()
	return t, errors.Join(specErr, pyErr, ccErr)
}
