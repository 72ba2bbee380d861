package main

import (
	"encoding/json"
	"fmt"
	"io"
)

// An output remembers its first error, so that commands need not check each write.
type output struct {
	w   io.Writer
	err error
}

func (o *output) Write(p []byte) (n int, err error) {
	if o.err == nil {
		n, o.err = o.w.Write(p)
	}
	return n, o.err
}

func (o *output) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(o, format, args...)
}

func (o *output) printJSON(value any) error {
	return json.NewEncoder(o).Encode(value)
}
