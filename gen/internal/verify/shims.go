package verify

import (
	"debug/elf"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cpyshim/cpyshim/gen"
	"github.com/cpyshim/cpyshim/gen/internal/cc"
	"github.com/cpyshim/cpyshim/gen/internal/module"
	"github.com/cpyshim/cpyshim/gen/spec"
)

type shimsResult struct {
	symbols []elf.Symbol
	err     error
}

func (v *verifier) compileShims() shimsResult {
	files, err := gen.Generate([]*spec.Spec{v.spec}, gen.Options{Parts: []string{"ext"}})
	if err != nil {
		return shimsResult{err: err}
	}
	dir := filepath.Join(v.dir, "shims")
	if err := os.Mkdir(dir, 0o777); err != nil {
		return shimsResult{err: err}
	}
	source, err := module.Unpack(dir, files)
	if err != nil {
		return shimsResult{err: err}
	}
	object, err := v.compile("shims", `#include "shims/`+filepath.Base(source)+`"`+"\n", append([]string{"-c", "-g0"}, cc.Strict...)...)
	if err != nil {
		return shimsResult{err: err}
	}
	f, err := elf.Open(object)
	if err != nil {
		return shimsResult{err: err}
	}
	symbols, err := f.Symbols()
	return shimsResult{symbols, errors.Join(err, f.Close())}
}

var pythonSymbolRE = regexp.MustCompile(`^_*Py`)

// checkShims finds what no single claim shows: an inline function can compile
// cleanly and still call something that is not exported.
func (v *verifier) checkShims(shims shimsResult) error {
	var failure *cc.Failure
	if errors.As(shims.err, &failure) {
		// Any other finding is the likelier cause, and easier to read.
		if len(v.Findings) == 0 {
			message := strings.ReplaceAll(firstError(failure.Output), filepath.Join(v.dir, "shims")+"/", "")
			v.add(BadShims, "", "", message, v.spec.Pos, "the shims do not compile: %s", message)
		}
		return nil
	}
	for _, s := range shims.symbols {
		if elf.ST_BIND(s.Info) == elf.STB_LOCAL || !pythonSymbolRE.MatchString(s.Name) {
			continue
		}
		reported := slices.ContainsFunc(v.Findings, func(f Finding) bool { return f.Name == s.Name })
		if s.Section == elf.SHN_UNDEF && !v.Exports[s.Name] && !reported {
			v.add(AbsentExport, "", s.Name, "", v.mention(s.Name),
				"the compiled shims need %s, which the interpreter does not export", s.Name)
		}
		if s.Section != elf.SHN_UNDEF && !strings.HasPrefix(s.Name, "PyInit_") {
			v.add(BadShims, "opcodes", s.Name, "", v.spec.Opcodes.Get("header").Pos,
				"the header defines %s, which opcodes.definitions lacks", s.Name)
		}
	}
	return shims.err
}

func firstError(output string) string {
	for _, m := range diagnosticRE.FindAllStringSubmatch(output, -1) {
		if strings.HasSuffix(m[2], "error") {
			return m[0]
		}
	}
	return output
}

// mention returns the accessor that names a symbol, or else the spec's start.
func (v *verifier) mention(symbol string) spec.Pos {
	for _, a := range v.spec.Accessors {
		if strings.Contains(a.Text, symbol) {
			return a.Pos
		}
	}
	return v.spec.Pos
}
