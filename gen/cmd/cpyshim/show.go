package main

import (
	"flag"

	"github.com/cpyshim/cpyshim/gen/spec"
)

var showCommand = command{
	name:     "show",
	synopsis: "TARGET",
	summary:  "print the merged spec, with each value's origin",
	min:      1, max: 1,
	setup: func(*flag.FlagSet) action {
		return func(args []string, out *output) error {
			s, err := spec.Load(args[0])
			if err == nil {
				out.printf("%s", s.Show())
			}
			return err
		}
	},
}
