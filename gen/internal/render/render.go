// Package render runs the templates for a spec.
package render

import (
	"bytes"
	"fmt"
	"go/format"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"text/template"

	"github.com/cpyshim/cpyshim/gen/spec"
)

// A Renderer makes files from one set of templates, under one set of options.
type Renderer struct {
	options   Options
	templates *template.Template
	outputs   []string          // the templates that become files
	formatted map[string][]byte // Go source is the same for every target
}

// Options are valid choices that apply to every target.
type Options struct {
	Prefix  string
	Package string
	Parts   map[string]bool
}

// New parses the templates that the options call for.
func New(files fs.FS, options Options) (*Renderer, error) {
	r := &Renderer{options: options, formatted: map[string][]byte{}}
	r.templates = template.New("").Option("missingkey=zero").Funcs(template.FuncMap{
		"comment":         comment,
		"declare":         declare,
		"pointerTo":       pointerTo,
		"strategy":        r.strategy,
		"trimUnderscores": func(s string) string { return strings.TrimLeft(s, "_") },
	})
	// Renaming before parsing leaves the text that comes from a spec alone.
	rename := strings.NewReplacer("cpyshim", options.Prefix, "CPYSHIM", strings.ToUpper(options.Prefix))
	var sources strings.Builder
	err := fs.WalkDir(files, ".", func(file string, _ fs.DirEntry, err error) error {
		ext := path.Ext(file)
		if err != nil || ext != ".tmpl" && ext != ".part" || !r.chosen(path.Dir(file)) {
			return err
		}
		text, err := fs.ReadFile(files, file)
		if err != nil {
			return err
		}
		sources.Write(text)
		name := rename.Replace(strings.TrimSuffix(file, ext))
		if ext == ".tmpl" {
			r.outputs = append(r.outputs, name)
		}
		_, err = r.templates.New(name).Parse(rename.Replace(string(text)))
		return err
	})
	if err != nil {
		return nil, err
	}
	return r, checkPrefix(options.Prefix, rename, sources.String())
}

// chosen reports whether the templates in a folder are wanted.
func (r *Renderer) chosen(dir string) bool {
	if dir == "core" || path.Dir(dir) == "strategies" {
		return true
	}
	for part := range strings.SplitSeq(dir, "/") {
		if !r.options.Parts[part] {
			return false
		}
	}
	return true
}

func (r *Renderer) strategy(name string, v *view) (string, error) {
	return r.execute(path.Join("strategies", name, v.Strategies.Get(name).Text), v)
}

func (r *Renderer) execute(name string, data any) (string, error) {
	var b strings.Builder
	err := r.templates.ExecuteTemplate(&b, name, data)
	return b.String(), err
}

// Target returns the files for one spec, by name.
func (r *Renderer) Target(s *spec.Spec) (map[string][]byte, error) {
	return r.render([]*spec.Spec{s}, false)
}

// Bundle returns one set of files in which the Python headers choose a spec.
func (r *Renderer) Bundle(specs []*spec.Spec) (map[string][]byte, error) {
	return r.render(specs, true)
}

func (r *Renderer) render(specs []*spec.Spec, bundle bool) (map[string][]byte, error) {
	pkg := &packageView{Options: r.options, Bundle: bundle, specs: specs}
	views := make([]*view, len(specs))
	for i, s := range specs {
		views[i] = newView(pkg, s)
	}
	files := map[string][]byte{}
	for _, name := range r.outputs {
		var body string
		var err error
		switch ext := path.Ext(name); {
		case ext != ".c" && ext != ".h":
			body, err = r.execute(name, pkg) // Only C may depend on a spec.
		case bundle:
			body, err = r.dispatch(name, pkg, views)
		default:
			body, err = r.execute(name, views[0])
		}
		if err != nil {
			return nil, err
		}
		if files[path.Base(name)], err = r.finish(name, body, pkg); err != nil {
			return nil, err
		}
	}
	return files, nil
}

type branch struct{ Condition, Body string }

// dispatch puts a file's whole body for each target under one #if chain.
// Targets with the same body share a branch.
func (r *Renderer) dispatch(name string, pkg *packageView, views []*view) (string, error) {
	var branches []*branch
	byBody := map[string]*branch{}
	for _, v := range views {
		body, err := r.execute(name, v)
		if err != nil {
			return "", err
		}
		if b := byBody[body]; b != nil {
			b.Condition += " \\\n    || (" + v.Condition() + ")"
			continue
		}
		byBody[body] = &branch{"(" + v.Condition() + ")", body}
		branches = append(branches, byBody[body])
	}
	return r.execute("core/dispatch", map[string]any{"Branches": branches, "Names": pkg.Names()})
}

// finish lays out a file's body and puts the banner on it.
func (r *Renderer) finish(name, body string, pkg *packageView) ([]byte, error) {
	out := bytes.NewBufferString(banner(name, pkg.specs) + "\n\n")
	switch path.Ext(name) {
	case ".go":
		source, err := r.formatGo(name, body)
		fmt.Fprintf(out, "//go:build %s\n\n%s", pkg.BuildConstraint(), source)
		return out.Bytes(), err
	case ".c", ".h":
		for strings.Contains(body, "\n\n\n") {
			body = strings.ReplaceAll(body, "\n\n\n", "\n\n")
		}
	}
	out.WriteString(strings.Trim(body, "\n") + "\n")
	return out.Bytes(), nil
}

func (r *Renderer) formatGo(name, body string) ([]byte, error) {
	if source, ok := r.formatted[body]; ok {
		return source, nil
	}
	source, err := format.Source([]byte(body))
	if err != nil {
		line := 0
		numbered := regexp.MustCompile(`(?m)^`).ReplaceAllStringFunc(body, func(string) string {
			line++
			return fmt.Sprintf("%4d  ", line)
		})
		return nil, fmt.Errorf("the template %s gives invalid Go: %w\n%s", name, err, numbered)
	}
	r.formatted[body] = source
	return source, nil
}
