//go:build python

// Package behaviour runs the behaviour suite on each build of each target.
package behaviour

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/cpyshim/cpyshim/gen/spec"
	"github.com/cpyshim/cpyshim/tests/internal/harness"
	"github.com/cpyshim/cpyshim/tests/internal/pythons"
)

var summaryRE = regexp.MustCompile(`\n\d{3,} passed, 0 failed`)

func runSuite(t *testing.T, python, cflags string) {
	if out := harness.NewShell(t, "CFLAGS="+cflags).Run("cpyshim", "test", "-python", python); !summaryRE.MatchString(out) {
		t.Errorf("too few tests ran:\n%s", out)
	}
}

func TestSuite(t *testing.T) {
	harness.EachTarget(t, func(t *testing.T, _ spec.Target, py pythons.Python) { runSuite(t, py.Path, "") })
}

func TestSuiteUnderSanitizers(t *testing.T) {
	harness.EachTarget(t, func(t *testing.T, _ spec.Target, py pythons.Python) {
		runSuite(t, py.Path, "-O1 -g -UNDEBUG -fsanitize=address,undefined -fno-sanitize-recover=all")
	})
}

func TestSuiteOnTheDebugBuild(t *testing.T) {
	t.Parallel()
	harness.Python(t, "3.11")
	runSuite(t, harness.Tool(t, "python3.11-dbg"), "")
}

// These specs compile and verify, so only running them shows that they are wrong.
func TestSuiteCatchesWrongSpecs(t *testing.T) {
	for _, c := range []struct {
		name       string
		target     spec.Target
		edit, run  string
		verifyExit int
		want       string
	}{
		{"the caller's rule on 3.12", "3.12", "strategies: {frame_disposal: caller}", "DiscardTest|EvalCodeTest", 0, "test_"},
		{"the evaluator's rule on 3.11", "3.11", "strategies: {frame_disposal: evaluator}", "DiscardTest|EvalCodeTest", 0, "test_"},
		{"an accessor that crashes", "3.11", `accessors: {frame_size: "*(volatile size_t *)8"}`, "test_pushed_frame_runs", 0,
			"CRASH test_frames.PushTest.test_pushed_frame_runs: SIGSEGV"},
		{"no func_typeparams", "3.12", "function: {fields: {func_typeparams: null}}", "CopyTest", 1,
			"FAIL test_function.CopyTest.test_copy_keeps_type_params"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			py, sh := harness.Python(t, c.target), harness.NewShell(t, "CFLAGS=-O0")
			file := harness.Write(t, filepath.Join(sh.Dir, "my.yaml"), "extends: "+string(c.target)+"\n"+c.edit)
			sh.Expect(c.verifyExit, "cpyshim", "verify", "-python", py.Path, file)
			harness.Contains(t, sh.Expect(1, "cpyshim", "test", "-python", py.Path, "-run", c.run, "-failfast", file), c.want, " 1 failed")
		})
	}
}
