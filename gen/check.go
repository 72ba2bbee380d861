package gen

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cpyshim/cpyshim/gen/internal/render"
	"github.com/cpyshim/cpyshim/gen/spec"
)

// A State says how a file on disk differs from what would be generated.
type State string

// The states of a stale file.
const (
	Missing  State = "missing"
	Changed  State = "changed"
	Leftover State = "leftover" // it has our banner, and is no longer generated
	Foreign  State = "foreign"  // something without our banner is in its place
)

// A Stale is a file that is not up to date.
type Stale struct {
	Path  string // as in [File]
	State State

	old, want []byte
}

// A Scope says where to look for leftovers.
type Scope int

const (
	// GeneratedFolders is the folders that the given files are in.
	GeneratedFolders Scope = iota
	// AllTargetFolders is those, and every folder named for a target.
	AllTargetFolders
)

// Check compares files with those in dir, and returns the stale ones by path.
func Check(dir string, files []File, scope Scope) ([]Stale, error) {
	folders, err := foldersIn(dir, files, scope)
	if err != nil {
		return nil, err
	}
	existing := map[string][]byte{}
	for _, folder := range folders {
		found, err := ReadFolder(filepath.Join(dir, folder))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, f := range found {
			existing[path.Join(folder, f.Path)] = f.Data
		}
	}
	var stale []Stale
	for _, f := range files {
		old, ours := existing[f.Path]
		delete(existing, f.Path)
		_, err := os.Lstat(filepath.Join(dir, f.Path))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			stale = append(stale, Stale{f.Path, Missing, nil, f.Data})
		case err != nil:
			return nil, err
		case !ours:
			stale = append(stale, Stale{Path: f.Path, State: Foreign})
		case !bytes.Equal(old, f.Data):
			stale = append(stale, Stale{f.Path, Changed, old, f.Data})
		}
	}
	for name, old := range existing {
		stale = append(stale, Stale{name, Leftover, old, nil})
	}
	slices.SortFunc(stale, func(a, b Stale) int { return cmp.Compare(a.Path, b.Path) })
	return stale, nil
}

func foldersIn(dir string, files []File, scope Scope) ([]string, error) {
	folders := map[string]bool{}
	for _, f := range files {
		folders[path.Dir(f.Path)] = true
	}
	if scope == AllTargetFolders {
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, e := range entries {
			if _, ok := spec.ParseTarget(e.Name()); ok && e.IsDir() && strings.HasPrefix(e.Name(), "cp") {
				folders[e.Name()] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(folders)), nil
}

// ReadFolder returns the regular files directly in dir that have our banner.
func ReadFolder(dir string) ([]File, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var files []File
	for _, e := range entries {
		if !e.Type().IsRegular() {
			continue
		}
		data, err := os.ReadFile(filepath.Join(dir, e.Name()))
		if err != nil {
			return nil, err
		}
		if render.HasBanner(data) {
			files = append(files, File{e.Name(), data})
		}
	}
	return files, nil
}
