//go:build python

// Package install tries each way to get cpyshim, from outside the checkout.
package install

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cpyshim/cpyshim/tests/internal/harness"
	"github.com/cpyshim/cpyshim/tests/internal/pythons"
)

const module = "github.com/cpyshim/cpyshim"

// repository returns a new git repository of the working tree, tagged v0.9.0.
func repository(t *testing.T) string {
	sh := harness.NewShell(t)
	sh.Run("sh", "-ec", `
		(cd "$0" && tar -c --exclude=./.git --exclude=./.tools --exclude=./bin --exclude='.*_cache' .) | tar -x
		git init -q && git add -A
		git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm test
		git tag v0.9.0`, harness.Path())
	return sh.Dir
}

func TestGoInstallFromAClone(t *testing.T) {
	t.Parallel()
	bin := t.TempDir()
	sh := harness.NewShell(t, "GOBIN="+bin, "GOFLAGS=-buildvcs=true -trimpath")
	sh.Run("git", "clone", "-q", repository(t), "clone")
	sh.Run("go", "install", "-C", "clone", "./gen/cmd/cpyshim")

	// The binary alone is enough, with no specs or templates beside it.
	harness.Must(t, os.RemoveAll(filepath.Join(sh.Dir, "clone")))
	binary := filepath.Join(bin, "cpyshim")
	harness.Contains(t, sh.Run(binary, "version"), "cpyshim v0.9.0 go1")
	sh.Run(binary, "generate", "3.12")
	sh.Run("diff", "-r", "out/cp312", harness.Path("out", "cp312"))
}

func TestGoInstallFromAGitURL(t *testing.T) {
	t.Parallel()
	bin := t.TempDir()
	downloads := strings.TrimSpace(harness.NewShell(t).Run("go", "env", "GOMODCACHE")) + "/cache/download"
	// Git fetches our module from the local repository, and the rest comes from
	// the module cache, so nothing leaves this machine.
	sh := harness.NewShell(t, "GOBIN="+bin, "GOMODCACHE="+t.TempDir(), "GOFLAGS=-modcacherw -trimpath",
		"GOPROXY=file://"+downloads, "GOPRIVATE="+module, "GOSUMDB=off", "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+repository(t)+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)
	sh.Run("go", "install", module+"/gen/cmd/cpyshim@v0.9.0")
	harness.Contains(t, sh.Run(filepath.Join(bin, "cpyshim"), "version"), "cpyshim v0.9.0")
}

func TestVendoredConsumerBuildsAndRuns(t *testing.T) {
	t.Parallel()
	target, py := harness.AnyPython(t)
	sh, linkable := harness.NewShell(t, "GOFLAGS=-trimpath").WithCgo(py)
	if !linkable {
		harness.Skip(t, py.Path+" has no libpython")
	}
	harness.Write(t, filepath.Join(sh.Dir, "main.go"), `package main
import "`+module+"/out/"+target.Tag()+`"
func main() { println(cpyshim.Start() == nil, cpyshim.Exec("import cpyshim; print(cpyshim.capture())") == nil) }`)
	goMod, err := os.ReadFile(harness.Path("go.mod"))
	harness.Must(t, err)
	harness.Write(t, filepath.Join(sh.Dir, "go.mod"), strings.Replace(string(goMod), module, "consumer", 1)+
		"require "+module+" v0.0.0\ntool "+module+"/gen/cmd/cpyshim\nreplace "+module+` => "`+harness.Path()+`"`)
	sh.Run("cp", harness.Path("go.sum"), ".")
	sh.Run("go", "mod", "vendor")
	harness.Contains(t, sh.Run("go", "run", "-mod=vendor", "-tags", target.Tag(), "."), "CapturedTraceback of 1 frames", "true true")
	sh.Run("go", "tool", "cpyshim", "generate", "-check", "-o", harness.Path("out"))
}

func TestWheelInstallsIntoACleanEnvironment(t *testing.T) {
	t.Parallel()
	sh := harness.NewShell(t, "CFLAGS=-O0 -g0")
	canBuild := func(py pythons.Python) bool {
		_, status := sh.Try(py.Path, "-c", "import pip, setuptools; setuptools.Distribution().get_command_class('bdist_wheel')")
		return status == 0
	}
	for _, target := range harness.Targets(t) {
		py, ok := pythons.Find(target, canBuild)
		if !ok {
			continue
		}
		sh.Run("cpyshim", "generate", string(target))
		sh.Run(py.Path, "-m", "pip", "wheel", "--no-index", "--no-build-isolation", "-w", "dist", "./out/"+target.Tag())
		sh.Run(py.Path, "-m", "venv", "--without-pip", "clean")
		sh.Run(py.Path, "-m", "pip", "--python", "clean/bin/python", "install", "--no-index", "-f", "dist", "cpyshim")
		out := sh.Run("clean/bin/python", "-I", "-c",
			"import cpyshim, importlib.metadata as m; print(cpyshim.capture(), *m.files('cpyshim'))")
		if !regexp.MustCompile(`CapturedTraceback of 1 frames.*cpyshim-stubs/__init__\.pyi`).MatchString(out) {
			t.Error(out)
		}
		return
	}
	harness.Skip(t, "no selected interpreter has pip and a setuptools that builds wheels")
}
