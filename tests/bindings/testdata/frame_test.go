package bindings

import (
	"errors"
	"io"
	"testing"

	py "github.com/cpyshim/cpyshim/out/cp311"
)

// intercept offers the frames of one function to fn until the test ends.
func intercept(t *testing.T, function *py.Object, fn py.EvalFrameFunc) {
	code := codeOf(function)
	check(py.SetEvalFrameFunc(func(f *py.Frame) (py.Action, error) {
		if !must(f.Code()).Is(code) {
			return py.Action{}, nil
		}
		return fn(f)
	}))
	t.Cleanup(func() { check(py.SetEvalFrameFunc(nil)) })
}

func TestEvalFrameFuncReadsLocalsAndReplacesCode(t *testing.T) {
	f, g := eval("(lambda n: lambda a, b: a + b + n)(100)"), eval("lambda b, a: a - b")
	var seen any
	var kept *py.Frame
	intercept(t, f, func(frame *py.Frame) (py.Action, error) {
		seen, kept = value(frame.Locals(0)), frame
		return py.Replace(codeOf(g)), nil
	})
	equal(t, value(f.Call(5, 3)), int64(2))
	equal(t, seen, map[string]any{"a": int64(5), "b": int64(3), "n": int64(100)})
	equal(t, errorOf(kept.Code()), py.ErrReleased)

	check(py.SetEvalFrameFunc(nil))
	equal(t, value(f.Call(5, 3)), int64(108))
}

func TestEachWayOutOfAnEvalFrameFunc(t *testing.T) {
	f, token := eval("lambda how, token: how"), eval("object()")
	intercept(t, f, func(frame *py.Frame) (py.Action, error) {
		slots := must(frame.Slots())
		slots[1].Release()
		switch slots[0].String() {
		case "return":
			return py.Return("from Go"), nil
		case "set":
			return py.Action{}, frame.SetSlot(0, "changed")
		case "mismatch":
			return py.Replace(codeOf(eval("lambda other: 0"))), nil
		case "panic":
			panic("boom")
		}
		return py.Action{}, io.EOF
	})
	count := eval("__import__('sys').getrefcount")
	before := value(count.Call(token))
	equal(t, value(f.Call("return", token)), "from Go")
	equal(t, value(f.Call("set", token)), "changed")
	failsWith(t, errorOf(f.Call("mismatch", token)), "ValueError")
	failsWith(t, errorOf(f.Call("panic", token)), "boom")
	equal(t, errors.Is(errorOf(f.Call("error", token)), io.EOF), true)
	equal(t, value(count.Call(token)), before)
}

func TestFrameOfAPausedGenerator(t *testing.T) {
	check(py.Exec("def gen(a):\n yield\n b = 1\npaused = gen(1)"))
	frame := must(py.FrameOf(eval("paused.gi_frame")))
	mapping := eval("{'b': 0, 'other': 0}")
	check(frame.MergeLocals(mapping, py.LocalsHidden))
	equal(t, value(mapping, nil), map[string]any{"a": int64(1), "other": int64(0)})
	equal(t, must(frame.IsFresh()), false)
	failsWith(t, errorOf(py.FrameOf(mapping)), "expected a frame")
}

func TestPushedFrame(t *testing.T) {
	f := eval("lambda a, b: 0")
	check(py.WithFrame(f, nil, func(frame *py.Frame) error {
		check(frame.SetSlot(1, "x"))
		equal(t, value(frame.Locals(0)), map[string]any{"b": "x"})
		equal(t, must(frame.IsFresh()) && must(frame.Function()).Is(f), true)
		equal(t, must(frame.Globals()).Is(eval("globals()")), true)
		failsWith(t, frame.SetSlot(1<<32, 0), "IndexError")
		return nil
	}))
}

func TestCopyFunction(t *testing.T) {
	copied := must(py.CopyFunction(eval("lambda a=4: a"), codeOf(eval("lambda a: -a"))))
	equal(t, value(copied.Call()), int64(-4))
	failsWith(t, errorOf(py.CopyFunction(copied, copied)), "expected a code object")
}

func TestOpcodeTablesEqualTheModules(t *testing.T) {
	check(py.Exec("import cpyshim"))
	caches, bases := value(py.Eval("cpyshim.opcode_caches")).([]any), value(py.Eval("cpyshim.opcode_bases")).([]any)
	for op := range 256 {
		equal(t, []any{int64(py.OpcodeCaches(byte(op))), int64(py.BaseOpcode(byte(op)))}, []any{caches[op], bases[op]})
	}
}
