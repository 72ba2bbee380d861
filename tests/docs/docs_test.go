//go:build python

// Package docs holds the README and the manual to what the product does.
package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cpyshim/cpyshim/gen/spec"
	"github.com/cpyshim/cpyshim/tests/internal/harness"
)

func read(t *testing.T, path ...string) string {
	data, err := os.ReadFile(harness.Path(path...))
	harness.Must(t, err)
	return string(data)
}

var (
	blockRE    = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")
	fileNameRE = regexp.MustCompile(`^(?:#|//) (\S+)\n`)
)

// The blocks run in order, in a copy of the checkout. A program is saved under
// the name on its first line, and a console block's output must be exact.
func TestReadme(t *testing.T) {
	py, bin := harness.Python(t, "3.12"), t.TempDir()
	harness.Must(t, os.Symlink(py.Path, filepath.Join(bin, "python3.12")))
	sh := harness.NewShell(t, "PATH="+bin+":"+os.Getenv("PATH"), "GOBIN="+bin, "GOFLAGS=-trimpath -buildvcs=false", "PY=", "MAKEFLAGS=")
	if _, linkable := sh.WithCgo(py); !linkable {
		harness.Skip(t, py.Path+" has no libpython")
	}
	sh.Run("sh", "-c", `(cd "$0" && tar -c --exclude=./.git --exclude=./.tools --exclude=./bin --exclude='.*_cache' .) | tar -x`, harness.Path())

	for _, block := range blockRE.FindAllStringSubmatch(read(t, "README.md"), -1) {
		switch kind, text := block[1], block[2]; kind {
		case "sh":
			// That command is the one that is running.
			sh.Run("sh", "-ec", strings.ReplaceAll(text, "make test", "make -n test"))
		case "console":
			var script, want string
			for line := range strings.Lines(text) {
				if command, ok := strings.CutPrefix(line, "$ "); ok {
					script += command
				} else {
					want += line
				}
			}
			if got := sh.Run("sh", "-ec", script); got != want {
				t.Errorf("%sprints:\n%s", script, got)
			}
		default:
			harness.Write(t, filepath.Join(sh.Dir, fileNameRE.FindStringSubmatch(text)[1]), text)
		}
	}
}

func TestManualNamesEverything(t *testing.T) {
	format := read(t, "docs", "spec-format.md")
	for _, a := range spec.Accessors() {
		harness.Contains(t, format, "`"+a.Name+"(")
	}
	for _, s := range spec.Strategies() {
		for _, c := range s.Choices {
			harness.Contains(t, format, "`"+s.Name+"`", "`"+c.Name+"`")
		}
	}
	_, err := spec.Parse("example.yaml", []byte(blockRE.FindStringSubmatch(format)[2]))
	harness.Must(t, err)

	for _, c := range []struct{ page, source, pattern string }{
		{"c-api.md", "cpyshim.h", `(?m)^\w[^(\n]*[ *]cpyshim_(\w+)\(`},
		{"python-api.md", "cpyshim.pyi", `(?m)^def (\w+)`},
	} {
		page := read(t, "docs", c.page)
		for _, name := range regexp.MustCompile(c.pattern).FindAllStringSubmatch(read(t, "out", "cp312", c.source), -1) {
			if !strings.Contains(page, "`"+name[1]) {
				t.Errorf("%s does not mention %s", c.page, name[1])
			}
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob(harness.Path("docs", "*.md"))
	examples, _ := filepath.Glob(harness.Path("examples", "*", "*.md"))
	for _, page := range append(append(pages, examples...), harness.Path("README.md")) {
		text, err := os.ReadFile(page)
		harness.Must(t, err)
		for _, link := range regexp.MustCompile(`\]\(([^)#]+)`).FindAllSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), string(link[1]))); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
