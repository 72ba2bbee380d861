// Package suggest words the error for a name that is not among the known ones.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Unknown returns a message such as
//
//	unknown accessor "framesize"; did you mean "frame_size"?
//
// It lists the known names when none of them is close.
func Unknown(noun, name string, known []string) string {
	hint := Hint(name, known)
	if hint == "" {
		hint = "; choose from " + strings.Join(known, ", ")
	}
	return fmt.Sprintf("unknown %s %.80q%s", noun, name, hint)
}

// Hint returns `; did you mean "x"?` for the known name closest to name, or
// "" when none is close.
func Hint(name string, known []string) string {
	best, bound := "", min(len(name)/3, 3)+2
	for _, candidate := range known {
		if len(name) > len(candidate)+bound {
			continue
		}
		d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if d < bound {
			best, bound = candidate, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}
