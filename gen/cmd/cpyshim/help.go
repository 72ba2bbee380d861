package main

import (
	"flag"
	"strings"
)

// A function and not a variable, since help refers to the list that holds it.
func helpCommand() command {
	return command{
		name:     "help",
		synopsis: "[COMMAND]",
		summary:  "describe a command, or list them all",
		max:      1,
		setup: func(*flag.FlagSet) action {
			return func(args []string, out *output) error {
				if len(args) == 0 {
					printOverview(out)
					return nil
				}
				c, err := findCommand(args[0])
				if err == nil {
					printHelp(c, out)
				}
				return err
			}
		},
	}
}

func printOverview(out *output) {
	out.printf("cpyshim generates C shims for CPython's private frame code.\n\n")
	out.printf("usage: cpyshim COMMAND [FLAGS] [ARGUMENTS]\n\n")
	for _, c := range commands() {
		out.printf("  %-9s %s\n", c.name, c.summary)
	}
	out.printf("\nA TARGET is 3.12, cp312, 3.14t, or the path of a spec.\n")
	out.printf("The exit status is 0 if all is well, 1 for findings, and 2 for an error.\n")
}

func printHelp(c command, out *output) {
	out.printf("usage: cpyshim %s\n\n%s%s.\n\n",
		strings.TrimSpace(c.name+" "+c.synopsis), strings.ToUpper(c.summary[:1]), c.summary[1:])
	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	c.setup(flags)
	flags.SetOutput(out)
	flags.PrintDefaults()
}
