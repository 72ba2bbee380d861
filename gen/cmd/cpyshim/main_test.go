package main

import (
	"os"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestScripts runs testdata/*.txtar. There, "exits N ARGS" runs cpyshim and
// checks its exit status. None of them needs Python.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				err := ts.Exec("cpyshim", args[1:]...)
				status := 0
				if exit, ok := err.(interface{ ExitCode() int }); ok { //nolint:errorlint // Exec does not wrap it.
					status = exit.ExitCode()
				} else {
					ts.Check(err)
				}
				if strconv.Itoa(status) != args[0] {
					ts.Fatalf("exit status %d, want %s", status, args[0])
				}
			},
		},
	})
}

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"cpyshim": main})
}

func TestFailedOutputIsAnError(t *testing.T) {
	closed, err := os.Open(os.DevNull) // Read-only.
	if err != nil {
		t.Fatal(err)
	}
	if status := run([]string{"list"}, closed, t.Output()); status != 2 {
		t.Errorf("exit status %d", status)
	}
}
