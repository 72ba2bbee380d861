package python

import (
	"debug/elf"
	"errors"
	"fmt"
	"strings"
)

// Exports returns the symbols that an extension module can use: those of the
// executable, and of libpython if the executable loads it.
func (py *Interpreter) Exports() (map[string]bool, error) {
	exports := map[string]bool{}
	libraries, err := addExports(exports, py.Executable)
	if err != nil {
		return nil, err
	}
	for _, name := range libraries {
		if !strings.HasPrefix(name, "libpython") {
			continue
		}
		path := firstExisting(py.LibDirs, name)
		if path == "" {
			return nil, fmt.Errorf("%s loads %s, which is not in %s", py, name, strings.Join(py.LibDirs, " or "))
		}
		if _, err := addExports(exports, path); err != nil {
			return nil, err
		}
	}
	return exports, nil
}

// addExports adds what a binary defines, and returns the libraries it loads.
func addExports(exports map[string]bool, path string) ([]string, error) {
	f, err := elf.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the exports of %s, which must be an ELF binary: %w", path, err)
	}
	defer func() { _ = f.Close() }()
	symbols, err := f.DynamicSymbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return nil, fmt.Errorf("cannot read the exports of %s: %w", path, err)
	}
	for _, s := range symbols {
		if s.Section != elf.SHN_UNDEF {
			exports[s.Name] = true
		}
	}
	return f.ImportedLibraries()
}
