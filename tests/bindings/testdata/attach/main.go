// Attach is a library for a running Python to load.
package main

import "C"

import (
	"fmt"

	py "github.com/cpyshim/cpyshim/out/cp311"
)

//export join
func join() C.int {
	if err := py.Attach(); err != nil {
		fmt.Println(err)
		return 1
	}
	if err := py.Exec("import cpyshim; joined.append(len(cpyshim.capture()) > 1)"); err != nil || py.Stop() == nil {
		fmt.Println("exec:", err)
		return 1
	}
	return 0
}

func main() {}
