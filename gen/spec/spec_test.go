package spec

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"
	"golang.org/x/tools/txtar"

	"github.com/cpyshim/cpyshim/specs"
)

func mustParse(t *testing.T, text string) *Spec {
	t.Helper()
	s, err := Parse("my.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func encodeUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

const clean = `extends: "3.12"
python: "3.20"
function:
  fields:
    func_a: {type: "PyObject *", role: share}
    func_b: {type: "PyObject *", role: share}
accessors:
  frame_size: code->co_framesize + 1
  ref_empty: "NULL"
`

var spellings = map[string]string{
	"unquoted":     strings.NewReplacer(`"3.12"`, "3.12", `"3.20"`, "3.20", `"NULL"`, "NULL", `"PyObject *"`, "PyObject*").Replace(clean),
	"BOM":          "\uFEFF" + clean,
	"CRLF":         strings.ReplaceAll(clean, "\n", "\r\n"),
	"CR":           strings.ReplaceAll(clean, "\n", "\r"),
	"UTF-16LE":     encodeUTF16("\uFEFF"+clean, binary.LittleEndian),
	"UTF-16BE":     encodeUTF16("\uFEFF"+clean, binary.BigEndian),
	"UTF-16, bare": encodeUTF16(clean, binary.LittleEndian),
	"comments":     "# caf\u00e9\n" + strings.ReplaceAll(clean, "\n", " # note: *x\n"),
	"markers":      "%YAML 1.1\n---\nformat: 1\n" + clean + "...\n---\n",
	"folded":       strings.Replace(clean, "code->co_framesize + 1", "|\n    code->co_framesize\n    + 1", 1),
	"flow": `{extends: cp312, python: !!str 3.20, accessors: {ref_empty: NULL, frame_size: code->co_framesize + 1},
		function: {fields: {func_a: {type: PyObject *, role: share}, func_b: {role: share, type: PyObject *}}}}`,
	"aliases": strings.NewReplacer("func_a: ", "func_a: &field ", `func_b: {type: "PyObject *", role: share}`, "func_b: *field",
		"frame_size: ", "frame_size: &unused ").Replace(clean),
	"merge key": strings.NewReplacer(`func_a: {type: "PyObject *", role: share}`, `func_a: {<<: &base {type: "PyObject *", role: copy}, role: share}`,
		`func_b: {type: "PyObject *"`, "func_b: {<<: [*base]").Replace(clean),
}

func TestOrdinaryYAMLReadsLikeCleanYAML(t *testing.T) {
	want := mustParse(t, clean)
	if want.Target != "3.20" || want.Accessors.Get("ref_empty").Text != "NULL" {
		t.Fatalf("misread:\n%s", want.Show())
	}
	for name, text := range spellings {
		t.Run(name, func(t *testing.T) {
			if changes := Compare(want, mustParse(t, text)); len(changes) > 0 {
				t.Error(changes)
			}
		})
	}
}

func TestMapsMergeAndListsReplace(t *testing.T) {
	s := mustParse(t, "extends: 3.12\nframe: {fields: {owner: {type: int}, return_offset: null}}\nopcodes: {definitions: [only]}")
	owner := s.Frame.WithRole("owner")[0]
	if got := fmt.Sprint(s.Target, " ", owner.Type, " ", s.Frame.WithRole("zero"), s.Definitions); got != "3.12 int [] [only]" {
		t.Error(got)
	}
}

// Each archive holds my.yaml, any other specs, and the errors to expect.
func TestErrors(t *testing.T) {
	archives, _ := filepath.Glob("testdata/errors/*.txtar")
	for _, path := range archives {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			files, err := txtar.FS(archive)
			if err != nil {
				t.Fatal(err)
			}
			t.Chdir(t.TempDir())
			if err := os.CopyFS(".", files); err != nil {
				t.Fatal(err)
			}
			_, err = Load("my.yaml")
			if got := fmt.Sprintln(err); got != string(archive.Comment) {
				t.Errorf("got:\n%swant:\n%s", got, archive.Comment)
			}
		})
	}
}

func TestOneLineErrors(t *testing.T) {
	bomb := "a0: &a0 [xxxxxxxx]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	accessor := func(expression string) string { return "extends: 3.12\naccessors:\n  frame_size: " + expression + "\n" }
	for text, want := range map[string]string{
		"":                             "my.yaml:1:1: the spec is empty",
		"- 3.12":                       "my.yaml:1:1: expected a map, found a list",
		"a: 1\n---\nb: 2":              "my.yaml:3:1: a spec is one YAML document",
		"a: \"caf\xe9\"":               "my.yaml:1:8: this is not UTF-8",
		"a: b\n\x01":                   "my.yaml:2:1: YAML does not allow the control character U+0001",
		"a: 1\nb: 2\nc: {d: 1\ne: 2\n": "my.yaml:3: did not find expected ',' or '}'",
		"a: 1\nb:\n  c:\n    d: 1\n    e: 1\n   f: 2\ng: 1": "my.yaml:6: did not find expected key",
		"a:\n\tb: 1":                    "my.yaml:2: found character that cannot start any token; indent with spaces, not tabs",
		"a:\u00A01\nb: 2":               "replace the no-break space",
		"```yaml\na: 1":                 "remove the Markdown fence",
		"includes: &a {b.h: *a}":        "the alias *a refers to a value that contains it",
		strings.Repeat("#", maxSize+1):  "my.yaml:1:1: the spec is larger than 1 MB",
		bomb:                            "aliases expand the spec past 1 MB",
		accessor("!IsNull(r)"):          `my.yaml:3:15: YAML reads a leading "!" as a tag; put the expression in quotes`,
		accessor("! IsNull(r)"):         `my.yaml:3:15: YAML reads a leading "!" as a tag`,
		accessor("!!code->co_flags"):    `my.yaml:3:15: `,
		accessor("!!size + 1"):          `my.yaml:3:15: YAML reads a leading "!" as a tag`,
		accessor("&size"):               `my.yaml:3:15: YAML reads a leading "&" as an anchor`,
		accessor("&size + 1"):           `my.yaml:3:15: YAML reads a leading "&" as an anchor`,
		accessor("&code->size"):         "put the expression in quotes",
		accessor("*size"):               `my.yaml:3:15: YAML reads a leading "*" as an alias`,
		accessor("*(int *)code"):        "put the expression in quotes",
		accessor("a ? b : c"):           "my.yaml:3:15: mapping values are not allowed in this context; if this is C, put the expression in quotes",
		accessor(`"1; } int x() { 2"`):  `my.yaml:3:15: an accessor is one C expression, so it cannot contain ";"`,
		accessor(`"1 /* x"`):            `it cannot contain "/*"`,
		accessor(`"1 \n#include <x>"`):  `it cannot contain "#"`,
		accessor(`"f(1"`):               "the expression lacks a closing )",
		accessor(`"1) + (2"`):           "unmatched ')'",
		accessor(`"f(\"unterminated)"`): `it cannot contain "\""`,
	} {
		if _, err := Parse("my.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q gives %.200v, want %q", text, err, want)
		}
	}
}

func TestParentPathIsRelativeToTheFile(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "base.yaml"), []byte("extends: 3.11\npython: 3.30"), 0o666); err != nil {
		t.Fatal(err)
	}
	s, err := Parse(filepath.Join(dir, "sub", "child.yaml"), []byte("extends: ../base.yaml"))
	if err != nil || s.Target != "3.30" || s.File != "child.yaml" {
		t.Errorf("got %v, %v", s, err)
	}
}

func TestDefaultStandsInForWhatAnOlderSpecLacks(t *testing.T) {
	defer func(a []Accessor, s []Strategy) { accessors, strategies = a, s }(accessors, strategies)
	accessors = append(Accessors(), Accessor{Name: "added", Default: "0"})
	strategies = append(Strategies(), Strategy{Name: "added", Default: "plain"})
	if s := mustParse(t, clean); s.Accessors.Get("added").Text != "0" || s.Strategies.Get("added").Text != "plain" {
		t.Error(s.Accessors, s.Strategies)
	}
}

// The files in testdata/format1 stand for users' specs, and are never edited.
func TestReleasedFormatStillLoads(t *testing.T) {
	files, _ := filepath.Glob("testdata/format1/*.yaml")
	if len(files) == 0 {
		t.Fatal("no specs")
	}
	for _, file := range files {
		if _, err := Load(file); err != nil {
			t.Error(err)
		}
	}
}

func TestSchemaAcceptsBuiltinsAndRejectsMistakes(t *testing.T) {
	committed, err := os.ReadFile("../../specs/schema.json")
	if err != nil || !bytes.Equal(committed, Schema()) {
		t.Fatalf("specs/schema.json is stale (%v); run make generate", err)
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(committed, &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	validate := func(data []byte) error {
		var value any
		return errors.Join(yaml.Unmarshal(data, &value), resolved.Validate(value))
	}
	for _, target := range Builtins() {
		data, _ := specs.FS.ReadFile(string(target) + ".yaml")
		if err := validate(data); err != nil {
			t.Errorf("%s: %v", target, err)
		}
	}
	for _, text := range []string{"accessors: {framesize: x}", "strategies: {push: magic}", "frame: {fields: {a: {role: share}}}", "python: '4'"} {
		if validate([]byte(text)) == nil {
			t.Errorf("the schema accepts %q", text)
		}
	}
}

// Whatever the input, there is either an error with a position, or a spec that
// reads back the same from its own listing.
func FuzzParse(f *testing.F) {
	for _, text := range spellings {
		f.Add([]byte(text))
	}
	for _, target := range Builtins() {
		data, _ := specs.FS.ReadFile(string(target) + ".yaml")
		f.Add(data)
	}
	f.Add([]byte("extends: 3.14\nincludes: {a.h: '*/ \"x\" \\'}\nthread: {fields: {id: null}}\nexports: null\nlocals: [*x]"))
	name := filepath.Join(f.TempDir(), "fuzz.yaml")
	f.Fuzz(func(t *testing.T, data []byte) {
		if bytes.Contains(data, []byte("/dev/")) || bytes.Contains(data, []byte("/proc/")) {
			t.Skip("extends could name a file that never ends")
		}
		s, err := Parse(name, data)
		var faults Errors
		if errors.As(err, &faults) {
			for _, fault := range faults {
				if fault.Line < 1 || strings.Contains(fault.Error(), "\n") {
					t.Errorf("badly formed error %q", fault)
				}
			}
			return
		}
		if err != nil {
			t.Fatal(err)
		}
		if changes := Compare(s, mustParse(t, s.Show())); len(changes) > 0 {
			t.Error(changes)
		}
	})
}
