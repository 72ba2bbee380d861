package spec

import "slices"

// This file is the closed set of names that a spec may use. Validation, the
// JSON Schema, the generated accessors and "diff -spec" all read it.
//
// Released specs must keep loading, so an accessor or strategy that is added
// here needs a Default, and none is ever removed.

// A Role says what generated code does with a field.
type Role struct {
	Name   string
	Doc    string
	Single bool // exactly one field has it
	Object bool // the field must be a PyObject *
}

var frameRoles = []Role{
	{Name: "function", Single: true, Doc: "the function, owned"},
	{Name: "code", Single: true, Doc: "the code object, owned"},
	{Name: "globals", Single: true, Object: true, Doc: "the function's globals, borrowed"},
	{Name: "builtins", Single: true, Object: true, Doc: "the function's builtins, borrowed"},
	{Name: "locals", Single: true, Object: true, Doc: "the locals mapping, owned, or NULL"},
	{Name: "frame_object", Single: true, Doc: "the frame object, owned, or NULL"},
	{Name: "previous", Single: true, Doc: "the calling frame"},
	{Name: "position", Single: true, Doc: "a pointer into the bytecode"},
	{Name: "stack_top", Single: true, Doc: "the end of the live slots"},
	{Name: "owner", Single: true, Doc: "what holds the frame's memory"},
	{Name: "slots", Single: true, Doc: "the array of variables and stack values"},
	{Name: "zero", Doc: "is zero when the frame starts"},
}

var functionRoles = []Role{
	{Name: "globals", Single: true, Object: true, Doc: "passed to the constructor"},
	{Name: "code", Single: true, Object: true, Doc: "replaced by the new code"},
	{Name: "closure", Single: true, Object: true, Doc: "rebuilt by name for the new code"},
	{Name: "share", Object: true, Doc: "the copy refers to the same object"},
	{Name: "copy", Object: true, Doc: "the copy gets a shallow copy of this dict"},
	{Name: "fresh", Doc: "keeps the value that the constructor gives it"},
	{Name: "version", Doc: "vouches for the old code, so it is never copied"},
}

// An Accessor is a C function whose body is an expression from the spec.
type Accessor struct {
	Name     string
	Result   string
	Params   []string // C declarations, such as "int depth"
	Doc      string
	Part     string // the first part that calls it; empty for every part
	Optional bool   // needed only by the strategies that name it
	Default  string
}

const (
	codeParam   = "PyCodeObject *code"
	frameParam  = "_PyInterpreterFrame *frame"
	threadParam = "PyThreadState *ts"
)

var accessors = []Accessor{
	{Name: "frame_size", Result: "size_t", Params: []string{codeParam}, Part: "frame",
		Doc: "The words that a frame for this code takes on the data stack."},
	{Name: "unstarted_lasti", Result: "int", Part: "frame",
		Doc: "What frame_lasti() gives before a frame has started."},
	{Name: "frame_lasti", Result: "int", Params: []string{frameParam}, Part: "frame",
		Doc: "The frame's position, in code units."},
	{Name: "frame_is_incomplete", Result: "bool", Params: []string{frameParam}, Part: "traceback",
		Doc: "Whether tracebacks leave this frame out."},
	{Name: "frame_is_entry", Result: "bool", Params: []string{frameParam}, Part: "traceback",
		Doc: "Whether this is the outermost frame of one call to the evaluator."},
	{Name: "stack_top", Result: "stack_mark", Params: []string{frameParam, "int depth"}, Part: "frame",
		Doc: "The stack top of a frame with this many live slots."},
	{Name: "stack_depth", Result: "int", Params: []string{frameParam}, Part: "frame", Optional: true,
		Doc: "The number of live slots in a frame that is not running."},
	{Name: "ref_borrow", Result: "PyObject *", Params: []string{"slot_ref ref"}, Part: "frame",
		Doc: "The object in a slot, borrowed, or NULL."},
	{Name: "ref_steal", Result: "slot_ref", Params: []string{"PyObject *object"}, Part: "frame",
		Doc: "A slot value that takes over a strong reference."},
	{Name: "ref_empty", Result: "slot_ref", Part: "frame",
		Doc: "The value of an empty slot."},
	{Name: "ref_close", Result: "void", Params: []string{"slot_ref ref"}, Part: "frame",
		Doc: "Releases a slot value, which may be empty."},
	{Name: "extra_locals", Result: "PyObject *", Params: []string{"PyFrameObject *object"}, Part: "locals", Optional: true,
		Doc: "The dict of names in f_locals that have no slot, borrowed, or NULL."},
	{Name: "current_frame", Result: "_PyInterpreterFrame *", Params: []string{threadParam}, Part: "traceback",
		Doc: "The thread's innermost frame, or NULL."},
	{Name: "attached_thread", Result: "PyThreadState *",
		Doc: "The caller's thread state if it holds the GIL, else NULL."},
	{Name: "c_recursion_counter", Result: "int *", Params: []string{threadParam}, Part: "hook", Optional: true,
		Doc: "The count of nested C calls that the thread has left."},
	{Name: "extra_request", Result: "Py_ssize_t", Params: []string{"freefunc release"}, Part: "hook",
		Doc: "Reserves an index in co_extra, or gives -1."},
	{Name: "extra_set", Result: "int", Params: []string{"PyObject *code", "Py_ssize_t index", "void *extra"}, Part: "hook",
		Doc: "Stores a pointer in co_extra, or gives -1."},
	{Name: "extra_count", Result: "Py_ssize_t", Params: []string{"void *table"}, Part: "hook",
		Doc: "The number of pointers in the table that co_extra points to."},
	{Name: "extra_slots", Result: "void **", Params: []string{"void *table"}, Part: "hook",
		Doc: "The pointers in that table."},
}

// A Strategy is a place where control flow differs between Pythons.
type Strategy struct {
	Name    string
	Doc     string
	Part    string
	Choices []Choice
	Default string
}

// A Choice is one way to fill a Strategy, with what its template needs.
type Choice struct {
	Name      string
	Doc       string
	Exports   []string
	Accessors []string
}

var strategies = []Strategy{
	{Name: "push", Part: "frame", Doc: "How room for a frame is reserved.", Choices: []Choice{
		{Name: "emulated", Doc: "by our code, with chunks from the arena allocator"},
		{Name: "exported", Doc: "by CPython", Exports: []string{"_PyThreadState_PushFrame"}},
	}},
	{Name: "clear_and_pop", Part: "frame", Doc: "How a frame is cleared and popped.", Choices: []Choice{
		{Name: "emulated", Doc: "by our code", Accessors: []string{"stack_depth"}},
		{Name: "exported", Doc: "by CPython", Exports: []string{"_PyEval_FrameClearAndPop"}},
	}},
	{Name: "frame_disposal", Part: "frame", Doc: "Who clears a frame that was given to an evaluator.", Choices: []Choice{
		{Name: "caller", Doc: "whoever called the evaluator"},
		{Name: "evaluator", Doc: "the evaluator, before it returns"},
	}},
	{Name: "generator_code", Part: "frame", Doc: "What an emulated clear does with a generator frame's code.", Choices: []Choice{
		{Name: "released", Doc: "releases it, as the generator has its own reference"},
		{Name: "kept", Doc: "leaves it for the generator to release"},
	}},
	{Name: "jit", Part: "frame", Default: "absent", Doc: "Whether a JIT may compile the code that replaces a function's own.", Choices: []Choice{
		{Name: "absent", Doc: "no"},
		{Name: "optional", Doc: "if sys._jit says that it is enabled"},
	}},
	{Name: "locals", Part: "locals", Doc: "What f_locals shows.", Choices: []Choice{
		{Name: "snapshot", Doc: "the frame's mapping, updated from the slots"},
		{Name: "proxy", Doc: "the slots or the namespace, as in PEP 667", Accessors: []string{"extra_locals"}},
	}},
	{Name: "opcode_tables", Part: "opcodes", Doc: "Where the opcode tables come from.", Choices: []Choice{
		{Name: "compiled", Doc: "CPython's header defines them, under our names"},
		{Name: "exported", Doc: "the interpreter", Exports: []string{"_PyOpcode_Caches", "_PyOpcode_Deopt"}},
	}},
	{Name: "c_recursion", Part: "hook", Doc: "Whether hooked calls use up a fixed budget of C recursion.", Choices: []Choice{
		{Name: "uncounted", Doc: "there is no such budget"},
		{Name: "refunded", Doc: "they do, and the hook gives it back", Accessors: []string{"c_recursion_counter"}},
	}},
	{Name: "activations", Part: "traceback", Doc: "What each running evaluator keeps on the C stack.", Choices: []Choice{
		{Name: "cframes", Doc: "a _PyCFrame"},
		{Name: "entry_frames", Doc: "its entry frame"},
	}},
}

// Accessors returns every accessor that a spec may define.
func Accessors() []Accessor { return slices.Clone(accessors) }

// Strategies returns every strategy that a spec chooses.
func Strategies() []Strategy { return slices.Clone(strategies) }

func choiceOf(chosen Value) Choice {
	for _, s := range strategies {
		for _, c := range s.Choices {
			if s.Name == chosen.Name && c.Name == chosen.Text {
				return c
			}
		}
	}
	return Choice{}
}

var (
	frameStruct    = Struct{Key: "frame", CType: "_PyInterpreterFrame", Complete: true, Roles: frameRoles}
	functionStruct = Struct{Key: "function", CType: "PyFunctionObject", Complete: true, Roles: functionRoles}
	threadStruct   = Struct{Key: "thread", CType: "PyThreadState"}
)
