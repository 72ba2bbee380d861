package main

import (
	"errors"
	"flag"

	"github.com/cpyshim/cpyshim/gen"
	"github.com/cpyshim/cpyshim/gen/internal/module"
	"github.com/cpyshim/cpyshim/gen/internal/python"
	"github.com/cpyshim/cpyshim/gen/internal/suite"
	"github.com/cpyshim/cpyshim/gen/spec"
)

var testCommand = command{
	name:     "test",
	synopsis: "[-python PATH] [-headers-from PATH] [-run REGEXP] [-failfast] [-v] [TARGET]",
	summary:  "build the shims for an interpreter, and run the behaviour suite on them",
	max:      1,
	setup: func(flags *flag.FlagSet) action {
		name := pythonFlag(flags)
		headers := flags.String("headers-from", "", "compile against the interpreter at this `PATH`, another patch release")
		pattern := flags.String("run", "", "run only the tests whose names match this `REGEXP`")
		failFast := flags.Bool("failfast", false, "stop at the first failure")
		verbose := flags.Bool("v", false, "name each test that passes")

		return func(args []string, out *output) error {
			builder := *name
			if *headers != "" {
				builder = *headers
			}
			t, err := findToolchain(builder, args, (*python.Interpreter).Spec)
			if err != nil {
				return err
			}
			job := suite.Job{Compiler: t.compiler, Headers: t.py, Python: t.py, Args: []string{"--run=" + *pattern}}
			if *headers != "" {
				if job.Python, err = python.Inspect(*name); err != nil {
					return err
				}
			}
			if err := errors.Join(module.CheckTarget(t.spec, job.Headers), module.CheckTarget(t.spec, job.Python)); err != nil {
				return err
			}
			if job.Shims, err = gen.Generate([]*spec.Spec{t.spec}, gen.Options{Parts: []string{"ext"}}); err != nil {
				return err
			}
			if *failFast {
				job.Args = append(job.Args, "--failfast")
			}
			if *verbose {
				job.Args = append(job.Args, "--verbose")
			}
			out.printf("testing %s in %s\n", t.spec.File, job.Python)
			if err = job.Run(out); errors.Is(err, suite.ErrFailed) {
				return errFindings
			}
			return err
		}
	},
}
