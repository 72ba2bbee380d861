// Package templates embeds the text from which shims are generated.
//
// A file's folders name the parts that it needs: ext/hook/x.c.tmpl becomes x.c
// when both parts are chosen, and core/ is always chosen. A *.part file is
// included by another, and strategies/ holds one for each choice of each
// strategy. The word cpyshim stands for the prefix wherever it appears.
package templates

import "embed"

// FS holds every template.
//
//go:embed */*
var FS embed.FS
