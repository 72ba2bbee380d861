package main

import (
	"flag"

	"github.com/cpyshim/cpyshim/gen/internal/python"
	"github.com/cpyshim/cpyshim/gen/internal/verify"
)

var verifyCommand = command{
	name:     "verify",
	synopsis: "[-python PATH] [-json] [TARGET]",
	summary:  "hold a spec against an interpreter's headers and exports",
	max:      1,
	setup: func(flags *flag.FlagSet) action {
		name := pythonFlag(flags)
		asJSON := flags.Bool("json", false, "print the result as JSON")
		return func(args []string, out *output) error {
			t, err := findToolchain(*name, args, (*python.Interpreter).Spec)
			if err != nil {
				return err
			}
			report, err := verify.Run(t.spec, t.py, t.compiler)
			if err != nil {
				return err
			}
			ok := len(report.Findings) == 0
			switch {
			case *asJSON:
				err = out.printJSON(map[string]any{
					"ok": ok, "spec": t.spec.File, "target": t.spec.Target,
					"python": t.py.Executable, "version": t.py.Version,
					"findings": append([]verify.Finding{}, report.Findings...),
				})
			case ok:
				out.printf("ok: %s matches %s\n", t.spec.File, t.py)
			default:
				for _, f := range report.Findings {
					out.printf("%s: %s\n", f.Pos, f.Message)
				}
			}
			if err == nil && !ok {
				return errFindings
			}
			return err
		}
	},
}
