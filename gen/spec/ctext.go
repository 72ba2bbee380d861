package spec

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

var (
	typeRE    = regexp.MustCompile(`^([A-Za-z_]\w*(?: [A-Za-z_]\w*)*) ?((?:\* ?)*)(\[ ?[0-9]* ?\])?$`)
	literalRE = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)+'`)
	breakRE   = regexp.MustCompile(`[ \t]*\r?\n\s*|\t`)
	escapeRE  = regexp.MustCompile("/[*/]|\\*/|<%|%>|%:|<:|:>|[;{}#\\\\\"'`@$]")
	foreignRE = regexp.MustCompile(`[^ -~]|\?\?`)
)

// cleanType returns a C type in its usual spelling: "PyObject *[1]".
func cleanType(s string) (string, error) {
	m := typeRE.FindStringSubmatch(strings.Join(strings.Fields(s), " "))
	if m == nil {
		return "", fmt.Errorf(`%.80q is not a C type such as "int", "PyObject *" or "PyObject *[1]"`, s)
	}
	return strings.TrimSpace(m[1] + " " + strings.ReplaceAll(m[2]+m[3], " ", "")), nil
}

// cleanExpression returns a C expression on one line. It refuses text that
// could end the statement in which it is placed.
func cleanExpression(s string) (string, error) {
	s = breakRE.ReplaceAllString(strings.TrimSpace(s), " ")
	code := literalRE.ReplaceAllString(s, "0")
	for _, found := range []string{foreignRE.FindString(s), escapeRE.FindString(code)} {
		if found != "" {
			return "", fmt.Errorf("an accessor is one C expression, so it cannot contain %q", found)
		}
	}
	var open []rune
	for _, r := range code {
		switch r {
		case '(':
			open = append(open, ')')
		case '[':
			open = append(open, ']')
		case ')', ']':
			if len(open) == 0 || open[len(open)-1] != r {
				return "", fmt.Errorf("unmatched %q in the expression", r)
			}
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		return "", errors.New("the expression lacks a closing " + string(open[len(open)-1]))
	}
	return s, nil
}
