//go:build slow

// Package mutants plants known faults in the templates, to see the behaviour
// suite catch them.
package mutants

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cpyshim/cpyshim/gen/spec"
	"github.com/cpyshim/cpyshim/tests/internal/harness"
)

var mutants = []struct {
	name     string
	target   spec.Target
	template string
	edits    []string // old and new text, in turn
	catcher  string   // a test that must fail
}{
	{"chunks from malloc", "3.12", "strategies/push/emulated.part",
		[]string{"arena.alloc(arena.ctx, bytes)", "malloc(bytes)"},
		"test_chunks_come_from_the_arena_allocator"},
	{"a copied func_version", "3.12", "function/cpyshim_function.c.tmpl",
		[]string{"    return (PyObject *)copy;", "copy->func_version = func->func_version; return (PyObject *)copy;"},
		"test_function_version_is_not_copied"},
	{"pre-filled free variables", "3.13", "frame/cpyshim_replace.c.tmpl",
		[]string{"    return shadow;", `for (int i = 0; shadow && i < code->co_nfreevars; i++)
			shadow->localsplus[first_free_slot(code) + i] = ref_steal(Py_NewRef(PyTuple_GET_ITEM(frame_function(shadow)->func_closure, i)));
			return shadow;`},
		"test_nothing_grows_over_many_calls"},
	{"no discard when the callback fails", "3.14", "hook/cpyshim_hook.c.tmpl",
		[]string{"&entry) < 0) {\n        cpyshim_frame_discard(ts, frame);", "&entry) < 0) {"},
		"test_callback_error_pops_the_frame"},
	{"no discard when binding fails", "3.12", "frame/cpyshim_replace.c.tmpl",
		[]string{"(binding == NULL) {\n        cpyshim_frame_discard(ts, frame);", "(binding == NULL) {"},
		"test_mismatches_are_refused_and_release_everything"},
	{"no function copy for a generator", "3.11", "strategies/jit/absent.part",
		[]string{"(CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR)", "0"},
		"test_larger_generator_gets_room_for_its_frame"},
	{"an unheld entry during a guard", "3.13", "hook/cpyshim_cache.c.tmpl",
		[]string{"        Py_INCREF(entry);\n", "", "Py_DECREF(snapshot->attempts[i].entry);", ""},
		"test_entry_is_held_while_its_guard_resets_the_cache"},
	{"no function copy under the JIT", "3.15", "strategies/jit/optional.part",
		[]string{"|| jit_is_enabled()", ""},
		"test_hot_replacement_with_the_jit_on"},
	{"an unpinned frame", "3.14t", "hook/cpyshim_lookup.c.tmpl",
		[]string{"cpyshim_frame_pin(frame);", ""},
		"test_frames_code_outlives_a_guard_that_drops_it"},
	{"no reset before exit", "3.12", "hook/cpyshim_hook.c.tmpl",
		[]string{"return register_exit_handler();", "return 0;"},
		"test_cache_does_not_keep_a_modules_objects"},
}

var caughtRE = regexp.MustCompile(`(?m)^(FAIL|CRASH) [\w.]+`)

func TestSuiteCatchesEachMutant(t *testing.T) {
	for _, m := range mutants {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			py, sh := harness.Python(t, m.target), harness.NewShell(t, "CFLAGS=-O1")
			original := harness.Path("templates", m.template)
			data, err := os.ReadFile(original)
			harness.Must(t, err)
			for i := 0; i < len(m.edits); i += 2 {
				harness.Contains(t, string(data), m.edits[i])
			}
			// The overlay embeds the changed copy, and the checkout stays as it is.
			mutated := harness.Write(t, filepath.Join(sh.Dir, "mutated"), strings.NewReplacer(m.edits...).Replace(string(data)))
			overlay, err := json.Marshal(map[string]any{"Replace": map[string]string{original: mutated}})
			harness.Must(t, err)
			binary := filepath.Join(sh.Dir, "mutant")
			sh.Run("go", "build", "-C", harness.Path(), "-o", binary,
				"-overlay", harness.Write(t, filepath.Join(sh.Dir, "overlay.json"), string(overlay)), "./gen/cmd/cpyshim")

			caught := caughtRE.FindString(sh.Expect(1, binary, "test", "-python", py.Path, "-run", m.catcher))
			harness.Contains(t, caught, m.catcher)
			t.Log(caught)
		})
	}
}
