//go:build python

// Package examples runs the programs in examples/.
package examples

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/cpyshim/cpyshim/gen/spec"
	"github.com/cpyshim/cpyshim/tests/internal/harness"
	"github.com/cpyshim/cpyshim/tests/internal/pythons"
)

func TestSpecializer(t *testing.T) {
	harness.EachTarget(t, func(t *testing.T, _ spec.Target, py pythons.Python) {
		sh := harness.NewShell(t, "PYTHONPATH=.", "CFLAGS=-O0")
		sh.Run("cpyshim", "build", "-python", py.Path, "-o", ".")
		harness.Contains(t, sh.Run(py.Path, harness.Path("examples", "specializer", "specializer.py")),
			"same results: True", "speed-up: ", "entry 0/0: 35001 hits", "recompiled because 0/0: steps == ")
	})
}

func TestProfiler(t *testing.T) {
	t.Parallel()
	_, py := harness.AnyPython(t)
	sh, linkable := harness.Shell{T: t, Dir: harness.Path("examples", "profiler")}.WithCgo(py)
	if !linkable {
		harness.Skip(t, py.Path+" has no libpython")
	}
	profile := filepath.Join(t.TempDir(), "out.pprof")
	sh.Run("go", "generate")
	harness.Contains(t, sh.Run("go", "run", ".", "-o", profile), "64 samples")
	traces := sh.Run("go", "tool", "pprof", "-traces", profile)
	order := regexp.MustCompile(`(?s)main\.\(\*recorder\)\.allocate[^-]*(-fm)?[^-]*thumbnail\s+photo\s+page\s[^-]*main\.serveGallery`)
	if !order.MatchString(traces) {
		t.Errorf("no mixed stack in:\n%s", traces)
	}
}

func TestVendoredShimsBuildWithoutGo(t *testing.T) {
	harness.EachTarget(t, func(t *testing.T, _ spec.Target, py pythons.Python) {
		sh := harness.NewShell(t)
		harness.Must(t, os.CopyFS(sh.Dir, os.DirFS(harness.Path("examples", "vendored"))))
		broken := harness.Write(t, filepath.Join(t.TempDir(), "go"), "#!/bin/sh\nexit 1\n")
		sh.Env = []string{"PATH=" + filepath.Dir(broken) + ":" + os.Getenv("PATH")}
		harness.Contains(t, sh.Run("make", "PYTHON="+py.Path, "BUILD=fresh"), "2880067194370816120")
	})
}

func TestVendoredShimsAreCurrent(t *testing.T) {
	harness.Shell{T: t, Dir: harness.Path()}.Run("make", "check")
}
