package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/cpyshim/cpyshim/gen/spec"
)

// Accessor returns the C function that evaluates an accessor's expression.
func Accessor(a spec.Accessor, expression string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "static inline %s\n%s(%s)\n{\n", a.Result, a.Name, cmp.Or(strings.Join(a.Params, ", "), "void"))
	used := words(expression)
	for _, param := range a.Params {
		if declared := words(param); !slices.Contains(used, declared[len(declared)-1]) {
			fmt.Fprintf(&b, "    (void)%s;\n", declared[len(declared)-1])
		}
	}
	if a.Result != "void" {
		expression = "return " + expression
	}
	return b.String() + "    " + expression + ";\n}"
}

func words(c string) []string {
	return strings.FieldsFunc(c, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// splitArray splits "int [1]" into "int" and "[1]".
func splitArray(ctype string) (element, bounds string) {
	if i := strings.IndexByte(ctype, '['); i >= 0 {
		return strings.TrimSpace(ctype[:i]), ctype[i:]
	}
	return ctype, ""
}

// declare returns the declaration of a name with the given type.
func declare(ctype, name string) string {
	element, bounds := splitArray(ctype)
	if !strings.HasSuffix(element, "*") {
		element += " "
	}
	return element + name + bounds
}

// pointerTo returns the type of a pointer to the given type.
func pointerTo(ctype string) string {
	if strings.HasSuffix(ctype, "]") {
		return declare(ctype, "(*)")
	}
	return declare(ctype, "*")
}

var commentBreakers = strings.NewReplacer("*/", "* /", "/*", "/ *", "??", "? ?")

// comment makes a user's text safe to place in a C block comment.
func comment(text string) string {
	text = percentEncode(text, unicode.IsPrint)
	// One replacement can leave the start of another, as in "/*/".
	for commentBreakers.Replace(text) != text {
		text = commentBreakers.Replace(text)
	}
	return text
}
