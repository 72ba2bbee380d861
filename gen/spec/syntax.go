package spec

import (
	"regexp"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	yamlErrorRE = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)
	anchorRE    = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	// An unquoted value that starts with a YAML indicator or holds ": ".
	unquotedRE = regexp.MustCompile(`^\s*\w+:\s+([&*!].*|[^\s"'{\[#][^#]*:\s.*)$`)
)

// locate gives a position to an error from the YAML parser, and advice if its
// likely cause is C that needs quotes.
func locate(file, source string, err error) Error {
	e := Error{Pos{File: file, Line: 1}, err.Error()}
	if m := yamlErrorRE.FindStringSubmatch(e.Message); m != nil {
		line, _ := strconv.Atoi(m[1]) // The parser leaves line 1 out.
		e.Line, e.Message = max(line, 1), m[2]
	}
	lines := strings.Split(source, "\n")
	e.Line = correctLine(e, lines)
	if m := anchorRE.FindStringSubmatch(e.Message); m != nil {
		use := regexp.MustCompile(`^(?:[^#]*[\s\[{,])?(\*` + regexp.QuoteMeta(m[1]) + `)(?:[^\w-]|$)`)
		for i, line := range lines {
			if at := use.FindStringSubmatchIndex(line); at != nil {
				e.Line, e.Column = i+1, at[2]+1
				break
			}
		}
		e.Message = `YAML reads a leading "*" as an alias, and no anchor is named ` +
			strconv.Quote(m[1]) + "; define it, or " + quoteAdvice
	} else if e.Line <= len(lines) {
		if at := unquotedRE.FindStringSubmatchIndex(lines[e.Line-1]); at != nil {
			e.Column = at[2] + 1
			e.Message += "; if this is C, " + quoteAdvice
		} else {
			e.Message += typingHint(lines[max(0, e.Line-2):e.Line])
		}
	}
	return e
}

// correctLine mends the parser's line for a fault of structure, which counts
// from 0 and is that of the enclosing map or list.
func correctLine(e Error, lines []string) int {
	switch e.Message {
	case "did not find expected key", "did not find expected '-' indicator":
		// The fault is on the last line of the shortest start that has it.
		return min(len(lines), 1+sort.Search(len(lines), func(last int) bool {
			err := yaml.Unmarshal([]byte(strings.Join(lines[:last+1], "\n")), new(yaml.Node))
			return err != nil && strings.HasSuffix(err.Error(), e.Message)
		}))
	case "did not find expected ',' or '}'", "did not find expected ',' or ']'", "did not find expected node content":
		return min(len(lines), e.Line+1)
	}
	return e.Line
}

// typingHint names what is hard to see on the faulty line or the one before.
func typingHint(lines []string) string {
	for _, line := range lines {
		switch {
		case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
			return "; indent with spaces, not tabs"
		case strings.ContainsRune(line, '\u00A0'):
			return "; replace the no-break space with a plain one"
		case strings.HasPrefix(line, "```"):
			return "; remove the Markdown fence"
		}
	}
	return ""
}
