package main

import (
	"errors"
	"flag"
	"fmt"
	"strings"

	"github.com/cpyshim/cpyshim/gen/internal/python"
)

var envCommand = command{
	name:     "env",
	synopsis: "[-python PATH]",
	summary:  "print the cgo settings for an interpreter, for eval",
	setup: func(flags *flag.FlagSet) action {
		name := pythonFlag(flags)
		return func(_ []string, out *output) error {
			py, err := python.Inspect(*name)
			if err != nil {
				return err
			}
			ldflags, err := py.LDFlags()
			if err = errors.Join(py.RequireHeaders(), err); err != nil {
				return err
			}
			// Setting CGO_CFLAGS drops Go's own -O2 -g.
			cflags, errC := exportLine("CGO_CFLAGS", append([]string{"-O2", "-g"}, py.CFlags()...))
			libs, errL := exportLine("CGO_LDFLAGS", ldflags)
			if err = errors.Join(errC, errL); err == nil {
				out.printf("%s\n%s\n", cflags, libs)
			}
			return err
		}
	},
}

// exportLine quotes each flag for the go command, and the whole for the shell.
func exportLine(name string, flags []string) (string, error) {
	words := make([]string, len(flags))
	for i, flag := range flags {
		switch {
		case !strings.ContainsAny(flag, " \t\r\n"):
			words[i] = flag
		case !strings.Contains(flag, `"`):
			words[i] = `"` + flag + `"`
		case !strings.Contains(flag, "'"):
			words[i] = "'" + flag + "'"
		default:
			return "", fmt.Errorf("the go command cannot quote %q; move Python to a plainer path", flag)
		}
	}
	return fmt.Sprintf("export %s='%s'", name, strings.ReplaceAll(strings.Join(words, " "), "'", `'\''`)), nil
}
