package spec

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

var (
	newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// YAML takes a lone "!" as a tag that means nothing, and drops it.
	loneBangRE = regexp.MustCompile(`^\s*\w+:\s+(!)\s`)
)

// decode returns a file's text as UTF-8 with Unix line ends. It reports the
// characters that the YAML parser would refuse without a position, or drop.
func decode(file string, data []byte, errs *Errors) (string, bool) {
	var order binary.ByteOrder
	switch {
	case len(data) < 2:
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}), data[0] != 0 && data[1] == 0:
		order = binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}), data[0] == 0 && data[1] != 0:
		order = binary.BigEndian
	}
	source := string(data)
	if order != nil {
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		source = string(utf16.Decode(units)) + strings.Repeat("\xff", len(data)%2)
	}
	source = newlines.Replace(strings.TrimPrefix(source, "\uFEFF"))

	for i, line := range strings.Split(source, "\n") {
		column := 0
		for at, r := range line {
			column++
			switch {
			case r == utf8.RuneError && !strings.HasPrefix(line[at:], "\uFFFD"):
				errs.Addf(Pos{file, i + 1, column}, "this is not UTF-8 or UTF-16; save the spec as UTF-8")
				return "", false
			case unicode.IsControl(r) && r != '\t':
				errs.Addf(Pos{file, i + 1, column}, "YAML does not allow the control character %U", r)
				return "", false
			}
		}
		if at := loneBangRE.FindStringSubmatchIndex(line); at != nil {
			errs.Addf(Pos{file, i + 1, at[2] + 1}, `YAML reads a leading "!" as a tag; %s`, quoteAdvice)
		}
	}
	return source, true
}
