package render

import (
	"fmt"
	"regexp"
	"strings"
)

// A compound name, with the extension that makes it a file's.
var nameRE = regexp.MustCompile(`\b[A-Za-z][A-Za-z0-9]*_\w+(\.[ch]\b)?`)

// checkPrefix fails if renaming would turn one of the templates' names into
// another that they already use.
func checkPrefix(prefix string, rename *strings.Replacer, sources string) error {
	if prefix == "cpyshim" {
		return nil
	}
	names := nameRE.FindAllString(sources, -1)
	unprefixed := map[string]bool{}
	for _, name := range names {
		unprefixed[name] = rename.Replace(name) == name
	}
	for _, name := range names {
		if renamed := rename.Replace(name); !unprefixed[name] && unprefixed[renamed] {
			return fmt.Errorf("invalid prefix %q: it makes the name %s, which the shims use for something else", prefix, renamed)
		}
	}
	return nil
}
