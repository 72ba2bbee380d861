// Package suite embeds the behaviour suite, so that "cpyshim test" can run it
// from outside a checkout.
package suite

import "embed"

// FS holds native/, the C of a test extension that is linked with the shims,
// and python/, the tests and their runner.
//
//go:embed native/*.c native/*.h python/*.py
var FS embed.FS
