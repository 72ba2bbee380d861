// Package out holds the shims that are generated for each built-in target.
// To change them, edit specs/ or templates/ and run "go generate ./...".
package out

//go:generate go run ../gen/cmd/cpyshim generate -o . 3.11
//go:generate go run ../gen/cmd/cpyshim generate -o . 3.12
//go:generate go run ../gen/cmd/cpyshim generate -o . 3.13
//go:generate go run ../gen/cmd/cpyshim generate -o . 3.14
//go:generate go run ../gen/cmd/cpyshim generate -o . 3.14t
//go:generate go run ../gen/cmd/cpyshim generate -o . 3.15
