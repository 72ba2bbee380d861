package bindings

import (
	"path"
	"slices"
	"testing"

	py "github.com/cpyshim/cpyshim/out/cp311"
)

func captureThrough(caller *py.Object, options py.CaptureOptions) (capture *py.Traceback) {
	must(caller.Call(py.Func(func(...*py.Object) (any, error) {
		capture = must(py.Capture(options))
		return nil, nil
	})))
	return capture
}

func captureInPython(options py.CaptureOptions) *py.Traceback {
	check(py.Exec("def inner(f): f()\ndef outer(f): inner(f)"))
	return captureThrough(eval("outer"), options)
}

func names(symbols *py.Symbols, indices []int, kinds py.Kind) (names []string) {
	for _, i := range indices {
		if symbols.Frames[i].Kind&kinds != 0 {
			names = append(names, path.Base(symbols.Frames[i].Name))
		}
	}
	return names
}

func TestCaptureHasPythonAndGoSegments(t *testing.T) {
	symbols := must(py.Symbolize(captureInPython(py.CaptureOptions{}), must(py.Capture(py.CaptureOptions{}))))
	mixed, goOnly := symbols.Stacks[0], symbols.Stacks[1]
	equal(t, symbols.Frames[mixed.Frames[1]], py.StackFrame{Name: "outer", File: "<string>", Line: 2, Kind: py.KindPython})
	equal(t, names(symbols, mixed.Frames, py.KindPython), []string{"inner", "outer"})
	equal(t, slices.Contains(names(symbols, mixed.Go, py.KindGo), "testdata.captureInPython"), true)
	equal(t, len(goOnly.Frames), 0)
	equal(t, names(symbols, goOnly.Go, py.KindGo)[0], "testdata.TestCaptureHasPythonAndGoSegments")
	equal(t, mixed.Go[len(mixed.Go)-1], goOnly.Go[len(goOnly.Go)-1])
}

func TestCaptureOptions(t *testing.T) {
	check(py.RegisterUnwinder(func() []py.StackFrame { return []py.StackFrame{{Name: "rule", File: "a.dsl", Line: 4}} }))
	symbols := must(py.Symbolize(
		captureInPython(py.CaptureOptions{Kinds: py.KindPython | py.KindScript | py.KindNative}),
		captureInPython(py.CaptureOptions{Skip: 1, Limit: 2}),
	))
	all, trimmed := symbols.Stacks[0], symbols.Stacks[1]
	equal(t, names(symbols, all.Frames, py.KindPython|py.KindScript), []string{"rule", "inner", "outer"})
	equal(t, len(names(symbols, all.Frames, py.KindNative)) > 0 && all.Go == nil, true)
	equal(t, []any{names(symbols, trimmed.Frames, py.KindPython), len(trimmed.Go)}, []any{[]string{"outer"}, 2})
}

func TestEqualStacksAreEqual(t *testing.T) {
	caller := eval("lambda f: f()")
	var captures []*py.Traceback
	for range 2 {
		captures = append(captures, captureThrough(caller, py.CaptureOptions{}))
	}
	equal(t, must(captures[0].Equal(captures[1])), true)
	equal(t, must(captures[0].Hash()), must(captures[1].Hash()))
	equal(t, must(captures[0].Equal(captureThrough(caller, py.CaptureOptions{}))), false)
	captures[0].Release()
	equal(t, errorOf(py.Symbolize(captures...)), py.ErrReleased)
}

func TestFinalizerReleasesACapture(t *testing.T) {
	check(py.Exec("import weakref\ndef doomed(f): f()\nref = weakref.ref(doomed.__code__)"))
	capture := captureThrough(eval("globals().pop('doomed')"), py.CaptureOptions{})
	equal(t, len(must(py.Symbolize(capture)).Stacks[0].Frames), 1)
	eventually(t, "ref() is None")
}
