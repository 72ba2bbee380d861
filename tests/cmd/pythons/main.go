// Pythons prints the path of an interpreter for each target in PY (default:
// all), and installs those that are missing. It names the ones that it cannot
// get; under CI=true, that is a failure.
package main

import (
	"flag"
	"fmt"
	"os"

	"github.com/cpyshim/cpyshim/tests/internal/pythons"
)

func main() {
	withTests := flag.Bool("with-tests", false, "print only interpreters that have CPython's test package")
	flag.Parse()
	targets, err := pythons.Selected()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	status := 0
	for _, target := range targets {
		py, ok := pythons.Find(target, func(py pythons.Python) bool { return py.HasTests || !*withTests })
		if !ok && *withTests {
			fmt.Fprintf(os.Stderr, "SKIPPED %s: no interpreter has CPython's test package; pyenv's builds do\n", target)
			continue
		}
		if !ok {
			if py, err = pythons.Install(target, ""); err != nil {
				fmt.Fprintf(os.Stderr, "SKIPPED %s: %s (%v)\n", target, pythons.Advice(target), err)
				if os.Getenv("CI") == "true" {
					status = 1
				}
				continue
			}
		}
		fmt.Println(py.Path)
	}
	os.Exit(status)
}
