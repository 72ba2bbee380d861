package main

import (
	"cmp"
	"flag"
	"runtime"
	"runtime/debug"
)

var versionCommand = command{
	name:    "version",
	summary: "print the version that Go recorded in this binary",
	setup: func(*flag.FlagSet) action {
		return func(_ []string, out *output) error {
			var version string
			if info, ok := debug.ReadBuildInfo(); ok {
				version = info.Main.Version
			}
			out.printf("cpyshim %s %s\n", cmp.Or(version, "(unknown)"), runtime.Version())
			return nil
		}
	},
}
