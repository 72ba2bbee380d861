package main

import (
	"cmp"
	"errors"
	"flag"
	"os"
	"path/filepath"

	"github.com/cpyshim/cpyshim/gen"
	"github.com/cpyshim/cpyshim/gen/internal/module"
	"github.com/cpyshim/cpyshim/gen/internal/python"
	"github.com/cpyshim/cpyshim/gen/internal/render"
	"github.com/cpyshim/cpyshim/gen/spec"
)

var buildCommand = command{
	name:     "build",
	synopsis: "[-python PATH] -o DIR [-parts PARTS] [-prefix NAME] [TARGET]",
	summary:  "compile the Python module into a folder",
	max:      1,
	setup: func(flags *flag.FlagSet) action {
		name := pythonFlag(flags)
		dir := flags.String("o", "", "the `DIR` that gets the module and its type stubs")
		options := optionFlags(flags)
		return func(args []string, out *output) error {
			if *dir == "" {
				return errors.New("build needs -o DIR, the folder for the module")
			}
			options.Parts = append(options.Parts, "ext")
			t, err := findToolchain(*name, args, (*python.Interpreter).Spec)
			if err = errors.Join(options.Validate(), err); err != nil {
				return err
			}
			library, err := buildModule(t, *options, *dir)
			if err == nil {
				out.printf("%s\n", library)
			}
			return err
		}
	},
}

// buildModule works inside dir and then renames, so that a process that has
// the old module loaded is not disturbed.
func buildModule(t toolchain, options gen.Options, dir string) (path string, err error) {
	if err := module.CheckTarget(t.spec, t.py); err != nil {
		return "", err
	}
	files, err := gen.Generate([]*spec.Spec{t.spec}, options)
	if err != nil {
		return "", err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	work, err := os.MkdirTemp(dir, ".build-")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(work)) }()

	source, err := module.Unpack(work, files)
	if err != nil {
		return "", err
	}
	name := cmp.Or(options.Prefix, "cpyshim")
	library, stubs := name+t.py.ExtSuffix, name+".pyi"
	if err := module.Link(t.compiler, t.py, filepath.Join(work, library), source); err != nil {
		return "", err
	}
	// Stubs that the user wrote stay.
	if old, err := os.ReadFile(filepath.Join(dir, stubs)); err != nil || render.HasBanner(old) {
		if err := os.Rename(filepath.Join(work, stubs), filepath.Join(dir, stubs)); err != nil {
			return "", err
		}
	}
	path = filepath.Join(dir, library)
	return path, os.Rename(filepath.Join(work, library), path)
}
