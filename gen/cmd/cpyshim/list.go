package main

import (
	"flag"

	"github.com/cpyshim/cpyshim/gen/spec"
)

type listedTarget struct {
	Target       spec.Target `json:"target"`
	Tag          string      `json:"tag"`
	Series       string      `json:"series"`
	FreeThreaded bool        `json:"free_threaded"`
}

var listCommand = command{
	name:     "list",
	synopsis: "[-json]",
	summary:  "list the built-in targets",
	setup: func(flags *flag.FlagSet) action {
		asJSON := flags.Bool("json", false, "print an array of objects, on one line, for a CI matrix")
		return func(_ []string, out *output) error {
			var targets []listedTarget
			for _, t := range spec.Builtins() {
				targets = append(targets, listedTarget{t, t.Tag(), t.Series(), t.FreeThreaded()})
			}
			if *asJSON {
				return out.printJSON(targets)
			}
			for _, t := range targets {
				out.printf("%s\n", t.Target)
			}
			return nil
		}
	},
}
