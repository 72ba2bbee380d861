package bindings

import (
	"errors"
	"io"
	"io/fs"
	"runtime"
	"strings"
	"testing"
	"time"

	py "github.com/cpyshim/cpyshim/out/cp311"
)

func TestValuesSurviveARoundTrip(t *testing.T) {
	identity := eval("lambda x: x")
	for _, v := range []any{
		nil, true, int64(-1 << 63), 1.5, "", "caf\u00e9\x00\xff", []byte{}, []byte{0, 255},
		[]any{int64(1), []any{}}, map[string]any{"k": nil},
	} {
		equal(t, value(identity.Call(v)), v)
	}
	equal(t, value(identity.Call([]uint16{1})), []any{int64(1)})
	equal(t, value(py.Eval("2**64")).(*py.Object).String(), "18446744073709551616")
}

func TestBadValuesAreErrors(t *testing.T) {
	failsWith(t, errorOf(py.NewObject(make(chan int))), "cannot convert a chan int")
	failsWith(t, errorOf(py.NewObject((*py.Object)(nil))), "nil *Object")
	failsWith(t, errorOf(py.Import("os\x00x")), "NUL")
	failsWith(t, errorOf(eval("(lambda l: l.append(l) or l)([])").Value()), "nested too deeply")
	object := eval("[]")
	object.Release()
	object.Release()
	equal(t, errorOf(object.Attr("append")), py.ErrReleased)
}

func TestExceptionBecomesAnError(t *testing.T) {
	var e *py.Error
	if err := py.Exec("def broken(): raise KeyError('k')\nbroken()"); !errors.As(err, &e) {
		t.Fatal(err)
	}
	equal(t, e.Error(), "KeyError: 'k'")
	equal(t, strings.Contains(must(e.Traceback()), "in broken"), true)
	failsWith(t, py.Exec("raise SystemExit(3)"), "SystemExit: 3")
	failsWith(t, py.Exec("def"), "SyntaxError")
}

func TestErrorsAndPanicsCrossPython(t *testing.T) {
	call := eval("lambda f: f()")
	through := func(fn func() error) error {
		return errorOf(call.Call(py.Func(func(...*py.Object) (any, error) { return nil, fn() })))
	}
	equal(t, errors.Is(through(func() error { return io.EOF }), io.EOF), true)
	failsWith(t, through(func() error { panic("boom") }), "RuntimeError: panic in Go: boom")
	failsWith(t, through(func() error { return py.Exec("1/0") }), "ZeroDivisionError")
	failsWith(t, through(func() error { return (*fs.PathError)(nil) }), "RuntimeError")
}

func TestPythonThreadsCanCallGo(t *testing.T) {
	check(py.Define("double", py.Func(func(args ...*py.Object) (any, error) { return 2 * value(args[0], nil).(int64), nil })))
	check(py.Exec("import concurrent.futures as cf\nwith cf.ThreadPoolExecutor(4) as p: total = sum(p.map(double, range(100)))"))
	equal(t, value(py.Eval("total")), int64(9900))
}

func TestPointersPassToOtherBindings(t *testing.T) {
	object := eval("object()")
	equal(t, must(py.FromPointer(object.Pointer())).Is(object), true)
}

func TestCallsLeakNoReferences(t *testing.T) {
	token, count := eval("object()"), eval("__import__('sys').getrefcount")
	echo := must(py.NewObject(py.Func(func(args ...*py.Object) (any, error) { return args[0], nil })))
	before := value(count.Call(token))
	for range 2000 {
		must(echo.Call(token, []any{token})).Release()
	}
	equal(t, value(count.Call(token)), before)
}

// eventually collects in Go and Python until a Python expression is true.
func eventually(t *testing.T, expression string) {
	t.Helper()
	for range 200 {
		runtime.GC()
		time.Sleep(time.Millisecond)
		if check(py.Exec("import gc; gc.collect()")); value(py.Eval(expression)) == true {
			return
		}
	}
	t.Errorf("%s never became true", expression)
}

func TestUnreachableObjectIsReleased(t *testing.T) {
	check(py.Exec("import weakref\nthing = set(); ref = weakref.ref(thing)"))
	eval("globals().pop('thing')")
	eventually(t, "ref() is None")
}

func TestObjectsAreReleasedWhilePythonIsTheCaller(t *testing.T) {
	check(py.Define("drop", py.Func(func(args ...*py.Object) (any, error) {
		runtime.GC()
		return py.NewObject(args[0])
	})))
	check(py.Exec("import sys\ntoken = object()\nfor _ in range(200): drop(token)\ncount = sys.getrefcount(token)"))
	equal(t, value(py.Eval("count < 100")), true)
}
