package gen

import (
	"errors"
	"slices"

	"github.com/cpyshim/cpyshim/gen/internal/suggest"
)

type part struct {
	name  string
	needs []string
	// A binding wraps whichever of these are chosen, or all if none is.
	wraps []string
}

// Each part comes after all that it needs or wraps.
var parts = []part{
	{name: "function"},
	{name: "frame", needs: []string{"function"}},
	{name: "locals", needs: []string{"frame"}},
	{name: "opcodes"},
	{name: "hook", needs: []string{"locals"}},
	{name: "traceback"},
	{name: "ext", needs: []string{"opcodes"}, wraps: []string{"hook", "traceback"}},
	{name: "go", wraps: []string{"function", "frame", "locals", "opcodes", "hook", "traceback", "ext"}},
}

// Parts returns the names that [Options.Parts] accepts.
func Parts() []string {
	names := make([]string, len(parts))
	for i, p := range parts {
		names[i] = p.name
	}
	return names
}

// resolveParts returns the named parts, or all, with everything they need.
func resolveParts(names []string) (map[string]bool, error) {
	if len(names) == 0 {
		names = Parts()
	}
	var errs []error
	chosen := map[string]bool{}
	for _, name := range names {
		if !slices.Contains(Parts(), name) {
			errs = append(errs, errors.New(suggest.Unknown("part", name, Parts())))
		}
		chosen[name] = true
	}
	for _, p := range slices.Backward(parts) {
		if !chosen[p.name] {
			continue
		}
		implied := p.needs
		if !slices.ContainsFunc(p.wraps, func(name string) bool { return chosen[name] }) {
			implied = slices.Concat(p.needs, p.wraps)
		}
		for _, name := range implied {
			chosen[name] = true
		}
	}
	return chosen, errors.Join(errs...)
}
