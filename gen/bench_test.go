//go:build linux

package gen

import (
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// BenchmarkGenerateAll times the whole command, from loading every built-in spec
// to writing into an empty folder. It alternates with gcc checking Python.h,
// and reports their ratio and the command's peak memory.
func BenchmarkGenerateAll(b *testing.B) {
	include, err := exec.Command("python3", "-c", "import sysconfig; print(sysconfig.get_path('include'))").Output()
	if err != nil {
		b.Skip("needs python3 with its headers, and gcc: ", err)
	}
	header := filepath.Join(strings.TrimSpace(string(include)), "Python.h")
	binary := filepath.Join(b.TempDir(), "cpyshim")
	var peakKB int64
	timed := func(name string, args ...string) time.Duration {
		cmd, start := exec.Command(name, args...), time.Now()
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%s: %v\n%s", name, err, out)
		}
		if name == binary {
			peakKB = max(peakKB, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		}
		return time.Since(start)
	}
	timed("go", "build", "-o", binary, "./cmd/cpyshim")

	var ours, gcc time.Duration
	for b.Loop() {
		ours += timed(binary, "generate", "-o", b.TempDir())
		gcc += timed("gcc", "-fsyntax-only", "-xc", header)
	}
	b.ReportMetric(float64(ours.Nanoseconds())/float64(b.N), "ns/op")
	b.ReportMetric(ours.Seconds()/gcc.Seconds(), "of-gcc")
	b.ReportMetric(float64(peakKB)/1024, "peak-MB")
}
