package main

import (
	"errors"
	"flag"
	"path/filepath"

	"golang.org/x/tools/txtar"

	"github.com/cpyshim/cpyshim/gen"
	"github.com/cpyshim/cpyshim/gen/spec"
)

var generateCommand = command{
	name:     "generate",
	synopsis: "[-o DIR] [-check] [-bundle] [-parts PARTS] [-prefix NAME] [-package NAME] [TARGET...]",
	summary:  "write the shims for each target (default: every built-in one)",
	max:      -1,
	setup: func(flags *flag.FlagSet) action {
		dir := "out"
		nonEmpty(flags, &dir, "o", "the `DIR` that gets a folder for each target (default out); - prints a txtar archive")
		check := flags.Bool("check", false, "write nothing; report changed, missing and leftover files")
		options := optionFlags(flags)
		packageFlag(flags, options)
		flags.BoolVar(&options.Bundle, "bundle", false, "write one package for all the targets, directly in DIR")

		return func(targets []string, out *output) error {
			if *check && dir == "-" {
				return errors.New("-check needs a folder to check, and -o - names none")
			}
			files, err := generate(targets, *options)
			if err != nil {
				return err
			}
			scope := gen.GeneratedFolders
			if len(targets) == 0 && !options.Bundle {
				scope = gen.AllTargetFolders
			}
			switch {
			case dir == "-":
				return printArchive(files, out)
			case *check:
				return checkFolder(dir, files, scope, out)
			}
			_, err = gen.Write(dir, files, scope)
			return err
		}
	},
}

// generate reports the faults in every spec and in the options together.
func generate(targets []string, options gen.Options) ([]gen.File, error) {
	if len(targets) == 0 {
		for _, t := range spec.Builtins() {
			targets = append(targets, string(t))
		}
	}
	specs, err := loadSpecs(targets)
	if err != nil {
		return nil, errors.Join(options.Validate(), err)
	}
	return gen.Generate(specs, options)
}

func loadSpecs(targets []string) ([]*spec.Spec, error) {
	specs := make([]*spec.Spec, len(targets))
	errs := make([]error, len(targets))
	for i, target := range targets {
		specs[i], errs[i] = spec.Load(target)
	}
	return specs, errors.Join(errs...)
}

func printArchive(files []gen.File, out *output) error {
	var archive txtar.Archive
	for _, f := range files {
		archive.Files = append(archive.Files, txtar.File{Name: f.Path, Data: f.Data})
	}
	_, err := out.Write(txtar.Format(&archive))
	return err
}

func checkFolder(dir string, files []gen.File, scope gen.Scope, out *output) error {
	stale, err := gen.Check(dir, files, scope)
	if err != nil || len(stale) == 0 {
		return err
	}
	for _, s := range stale {
		state := string(s.State)
		if s.State == gen.Foreign {
			state = "changed, and without cpyshim's banner"
		}
		out.printf("%s: %s\n", filepath.Join(dir, s.Path), state)
	}
	return errFindings
}
