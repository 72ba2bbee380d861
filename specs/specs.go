// Package specs embeds the built-in descriptions of CPython's internals.
package specs

import "embed"

// FS holds one file per built-in target, named like "3.12.yaml".
//
//go:embed *.yaml
var FS embed.FS
