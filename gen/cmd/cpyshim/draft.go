package main

import (
	"flag"

	"github.com/cpyshim/cpyshim/gen/internal/draft"
	"github.com/cpyshim/cpyshim/gen/internal/python"
	"github.com/cpyshim/cpyshim/gen/internal/verify"
	"github.com/cpyshim/cpyshim/gen/spec"
)

var draftCommand = command{
	name:     "draft",
	synopsis: "[-python PATH] [-from TARGET]",
	summary:  "print a child spec with what differs in an interpreter",
	setup: func(flags *flag.FlagSet) action {
		name := pythonFlag(flags)
		from := flags.String("from", "", "the parent `TARGET` (default: the interpreter's series, or else the last built-in)")
		return func(_ []string, out *output) error {
			var args []string
			if *from != "" {
				args = []string{*from}
			}
			t, err := findToolchain(*name, args, nearestSpec)
			if err != nil {
				return err
			}
			report, err := verify.Run(t.spec, t.py, t.compiler)
			if err != nil {
				return err
			}
			extends := *from
			if target, _ := spec.ParseTarget(extends); extends == "" || target.Builtin() {
				extends = string(t.spec.Target)
			}
			out.printf("%s", draft.Write(t.spec, extends, t.py, report))
			return nil
		}
	},
}

func nearestSpec(py *python.Interpreter) (*spec.Spec, error) {
	for _, target := range []spec.Target{py.Target, spec.Target(py.Target.Series())} {
		if target.Builtin() {
			return spec.Load(string(target))
		}
	}
	builtins := spec.Builtins()
	return spec.Load(string(builtins[len(builtins)-1]))
}
