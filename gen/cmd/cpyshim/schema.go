package main

import (
	"flag"

	"github.com/cpyshim/cpyshim/gen/spec"
)

var schemaCommand = command{
	name:    "schema",
	summary: "print the JSON Schema for specs",
	setup: func(*flag.FlagSet) action {
		return func(_ []string, out *output) error {
			_, err := out.Write(spec.Schema())
			return err
		}
	},
}
