package spec

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cpyshim/cpyshim/gen/internal/suggest"
	"github.com/cpyshim/cpyshim/specs"
)

// Load returns the spec for a built-in target ("3.12", "cp312", "3.14t") or
// the one in a file. Faults in a spec are returned together, as [Errors].
func Load(target string) (*Spec, error) {
	src, err := open(target, ".")
	if err != nil {
		return nil, err
	}
	return load(src)
}

// Parse is like [Load] for the contents of a file. The name appears in
// messages, and a relative "extends" starts from its folder.
func Parse(name string, data []byte) (*Spec, error) {
	return load(source{name: name, data: data})
}

type source struct {
	name string
	data []byte
	info fs.FileInfo // nil unless it came from disk
}

func load(src source) (*Spec, error) {
	var errs Errors
	var s *Spec
	if tree := resolve(src, nil, &errs); tree != nil {
		s = build(tree, &errs)
	}
	if len(errs) > 0 {
		return nil, errs.Sorted()
	}
	s.File = filepath.Base(src.name)
	return s, nil
}

// resolve returns a file merged with its ancestors, or nil if one of them is
// unreadable. Descendants are the files that led here.
func resolve(src source, descendants []source, errs *Errors) *node {
	n := parse(src.name, src.data, errs)
	if n == nil {
		return nil
	}
	if document.check(n, errs); n.kind != mapKind {
		return nil
	}
	extends := n.child("extends")
	if extends == nil {
		return merge(nil, n, errs)
	}
	n.children = slices.DeleteFunc(n.children, func(c *node) bool { return c == extends })
	if extends.kind == nullKind {
		return merge(nil, n, errs)
	}
	if extends.kind != textKind {
		return nil
	}
	parent, err := open(extends.text, filepath.Dir(src.name))
	if err != nil {
		errs.Addf(extends.pos, "cannot load the parent: %v", err)
		return nil
	}
	chain := append(slices.Clip(descendants), src)
	if i := slices.IndexFunc(chain, func(s source) bool { return os.SameFile(s.info, parent.info) }); i >= 0 {
		var names []string
		for _, s := range append(chain[i:], parent) {
			names = append(names, Pos{File: s.name}.String())
		}
		errs.Addf(extends.pos, "extends forms a cycle: %s", strings.Join(names, " -> "))
		return nil
	}
	base := resolve(parent, chain, errs)
	if base == nil {
		return nil
	}
	return merge(base, n, errs)
}

var versionLikeRE = regexp.MustCompile(`^(cp|py|python)?[0-9.]*[a-zA-Z]?$`)

// open reads a built-in spec, or the file at a path relative to dir.
func open(name, dir string) (source, error) {
	if target, ok := ParseTarget(name); ok && target.Builtin() {
		file := string(target) + ".yaml"
		data, err := specs.FS.ReadFile(file)
		return source{name: file, data: data}, err
	}
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	src, err := readFile(path)
	if err == nil {
		return src, nil
	}
	if versionLikeRE.MatchString(name) {
		return src, unknownTarget(name)
	}
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	return src, fmt.Errorf("cannot read the spec %q: %w", path, err)
}

func readFile(path string) (source, error) {
	src := source{name: path}
	f, err := os.Open(path)
	if err != nil {
		return src, err
	}
	defer func() { _ = f.Close() }()
	if src.info, err = f.Stat(); err == nil {
		src.data, err = io.ReadAll(io.LimitReader(f, maxSize+1))
	}
	return src, err
}

// A series as people write it: python3.12, py312 or 3.12.1.
var seriesRE = regexp.MustCompile(`3\.?([0-9]+)(?:\.[0-9]+)?(t?)$`)

func unknownTarget(name string) error {
	var names []string
	for _, t := range Builtins() {
		names = append(names, string(t))
	}
	meant := name
	if m := seriesRE.FindStringSubmatch(name); m != nil {
		meant = "3." + m[1] + m[2]
	}
	list := strings.Join(names, ", ")
	slices.Reverse(names) // Of two that are equally close, suggest the later.
	return fmt.Errorf(`unknown target %q (the built-in ones are %s; "cpyshim draft" starts a spec for a newer one)%s`,
		name, list, suggest.Hint(meant, names))
}
