package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/cpyshim/cpyshim/gen"
	"github.com/cpyshim/cpyshim/gen/spec"
)

var diffCommand = command{
	name:     "diff",
	synopsis: "[-stat | -spec] [-parts PARTS] [-prefix NAME] [-package NAME] A B",
	summary:  "compare the shims of two targets, or of a target and a folder",
	min:      2, max: 2,
	setup: func(flags *flag.FlagSet) action {
		stat := flags.Bool("stat", false, "count the changed lines of each file")
		specs := flags.Bool("spec", false, "say what changed in CPython, and which parts it touches")
		options := optionFlags(flags)
		packageFlag(flags, options)

		return func(args []string, out *output) error {
			if *stat && *specs {
				return errors.New("give -stat or -spec, not both")
			}
			a, errA := openSide(args[0])
			b, errB := openSide(args[1])
			if err := errors.Join(options.Validate(), errA, errB); err != nil {
				return err
			}
			if *specs {
				return diffSpecs(a, b, out)
			}
			if err := errors.Join(a.fill(b, *options), b.fill(a, *options)); err != nil {
				return err
			}
			return diffFiles(a, b, *stat, out)
		}
	},
}

// A side is a spec, or a folder of generated files.
type side struct {
	label string
	spec  *spec.Spec
	files map[string][]byte
}

// openSide takes a built-in target's name for the target, even beside a folder
// of that name; ./cp312 names the folder.
func openSide(arg string) (*side, error) {
	target, _ := spec.ParseTarget(arg)
	if info, err := os.Stat(arg); err == nil && info.IsDir() && !target.Builtin() {
		return &side{label: filepath.Clean(arg)}, nil
	}
	s, err := spec.Load(arg)
	if err != nil {
		return nil, err
	}
	return &side{label: s.Target.Tag(), spec: s}, nil
}

func (s *side) fill(other *side, options gen.Options) (err error) {
	var files []gen.File
	if s.spec != nil {
		files, err = gen.Generate([]*spec.Spec{s.spec}, options)
	} else {
		// The folder may be what "generate -o" was given.
		if other.spec != nil {
			inner := filepath.Join(s.label, other.spec.Target.Tag())
			if info, err := os.Stat(inner); err == nil && info.IsDir() {
				s.label = inner
			}
		}
		files, err = gen.ReadFolder(s.label)
	}
	s.files = map[string][]byte{}
	for _, f := range files {
		s.files[path.Base(f.Path)] = f.Data
	}
	return err
}

// The banner, and a Go file's build constraint.
var labelRE = regexp.MustCompile(`\A.*\n(\n//go:build .*\n)?`)

func diffFiles(a, b *side, stat bool, out *output) error {
	names := slices.Concat(slices.Collect(maps.Keys(a.files)), slices.Collect(maps.Keys(b.files)))
	slices.Sort(names)
	var changed, relabelled, insertions, deletions int
	for _, name := range slices.Compact(names) {
		text := diff.Diff(path.Join(a.label, name), a.files[name], path.Join(b.label, name), b.files[name])
		if len(text) == 0 {
			continue
		}
		// The header has one line of each sign.
		plus, minus := bytes.Count(text, []byte("\n+"))-1, bytes.Count(text, []byte("\n-"))-1
		changed, insertions, deletions = changed+1, insertions+plus, deletions+minus
		switch {
		case !stat:
			out.printf("%s", text)
		case bytes.Equal(labelRE.ReplaceAll(a.files[name], nil), labelRE.ReplaceAll(b.files[name], nil)):
			relabelled++
		default:
			out.printf("%-32s +%d -%d\n", name, plus, minus)
		}
	}
	if changed == 0 {
		return nil
	}
	if relabelled > 0 {
		out.printf("(and %d that differ only in the banner or build tag)\n", relabelled)
	}
	if stat {
		out.printf("%d files changed, %d insertions, %d deletions\n", changed, insertions, deletions)
	}
	return errFindings
}

func diffSpecs(a, b *side, out *output) error {
	for _, s := range []*side{a, b} {
		if s.spec == nil {
			return fmt.Errorf("-spec compares two specs, and %s is a folder", s.label)
		}
	}
	changes := spec.Compare(a.spec, b.spec)
	if len(changes) == 0 {
		return nil
	}
	for len(changes) > 0 {
		end := slices.IndexFunc(changes, func(c spec.Change) bool { return c.Section != changes[0].Section })
		if end < 0 {
			end = len(changes)
		}
		printSection(changes[:end], out)
		changes = changes[end:]
	}
	return errFindings
}

func printSection(changes []spec.Change, out *output) {
	var parts []string
	for _, c := range changes {
		if c.Part != "" && !slices.Contains(parts, c.Part) {
			parts = append(parts, c.Part)
		}
	}
	if len(parts) == 0 {
		parts = []string{"every part"}
	}
	out.printf("%s (touches %s)\n", changes[0].Section, strings.Join(parts, ", "))
	for _, c := range changes {
		if c.Old != "" {
			out.printf("  - %s: %s\n", c.Name, c.Old)
		}
		if c.New != "" {
			out.printf("  + %s: %s\n", c.Name, c.New)
		}
	}
}
