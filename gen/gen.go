// Package gen generates frame shims from specs, and keeps a folder of them up
// to date. [Generate] is pure; [Write] and [Check] take its result.
package gen

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/cpyshim/cpyshim/gen/internal/render"
	"github.com/cpyshim/cpyshim/gen/spec"
	"github.com/cpyshim/cpyshim/templates"
)

// A File is one generated file.
type File struct {
	Path string // slash-separated, relative to the output folder
	Data []byte
}

// Options adjust what is generated. The zero value gives every part under the
// name "cpyshim".
type Options struct {
	Parts   []string // see [Parts]; what they need is added
	Prefix  string   // of C symbols, macros and files, and the Python module's name
	Package string   // the Go package's name; the prefix by default
	Bundle  bool     // one set of files for all the specs, and no folder for each
}

var prefixRE = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

// Validate returns every fault in the options.
func (o Options) Validate() error {
	_, err := o.resolve()
	return err
}

func (o Options) resolve() (render.Options, error) {
	parts, err := resolveParts(o.Parts)
	errs := []error{err}
	prefix := cmp.Or(o.Prefix, "cpyshim")
	if !prefixRE.MatchString(prefix) {
		errs = append(errs, fmt.Errorf("invalid prefix %q: it must match [a-z][a-z0-9_]*", prefix))
	} else if o.Package == "" && parts["go"] && !validPackage(prefix) {
		errs = append(errs, fmt.Errorf("the prefix %q cannot name a Go package; give a package name too", prefix))
	}
	if o.Package != "" && !validPackage(o.Package) {
		errs = append(errs, fmt.Errorf(
			"invalid package name %q: it must be a Go identifier other than _, C, init and main", o.Package))
	}
	return render.Options{Prefix: prefix, Package: cmp.Or(o.Package, prefix), Parts: parts}, errors.Join(errs...)
}

func validPackage(name string) bool {
	return token.IsIdentifier(name) && !slices.Contains([]string{"_", "C", "init", "main"}, name)
}

// Generate returns the files for the specs, sorted by path. Each spec has a
// folder such as "cp312", unless they are bundled.
func Generate(specs []*spec.Spec, options Options) ([]File, error) {
	resolved, err := options.resolve()
	if err = errors.Join(err, checkDistinct(specs)); err != nil {
		return nil, err
	}
	r, err := render.New(templates.FS, resolved)
	if err != nil {
		return nil, err
	}
	// The order of the arguments must not show in the output.
	specs = slices.SortedFunc(slices.Values(specs), func(a, b *spec.Spec) int {
		return cmp.Compare(a.Target.Tag(), b.Target.Tag())
	})
	if options.Bundle {
		bundle, err := r.Bundle(specs)
		return inFolder("", bundle), err
	}
	var files []File
	for _, s := range specs {
		target, err := r.Target(s)
		if err != nil {
			return nil, err
		}
		files = append(files, inFolder(s.Target.Tag(), target)...)
	}
	return files, nil
}

func checkDistinct(specs []*spec.Spec) error {
	if len(specs) == 0 {
		return errors.New("no spec to generate from")
	}
	var errs []error
	seen := map[spec.Target]*spec.Spec{}
	for _, s := range specs {
		if first := seen[s.Target]; first != nil {
			errs = append(errs, fmt.Errorf("%q and %q are both for Python %s, so both would write %s",
				first.File, s.File, s.Target, s.Target.Tag()))
		}
		seen[s.Target] = s
	}
	return errors.Join(errs...)
}

func inFolder(folder string, byName map[string][]byte) []File {
	var files []File
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		files = append(files, File{path.Join(folder, name), byName[name]})
	}
	return files
}
