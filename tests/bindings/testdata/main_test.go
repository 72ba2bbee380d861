// These tests run once for each target, with the import below changed to suit.
package bindings

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"strings"
	"testing"

	py "github.com/cpyshim/cpyshim/out/cp311"
)

func TestMain(m *testing.M) {
	if err := lifecycle(m); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func lifecycle(m *testing.M) error {
	if err := py.Exec("1"); !errors.Is(err, py.ErrNotRunning) {
		return fmt.Errorf("before Start: %w", err)
	}
	if err := errors.Join(py.Start(), py.Start(), py.Attach()); err != nil {
		return err
	}
	fmt.Println("running Python", eval("__import__('platform').python_version()"))
	if m.Run() != 0 {
		return errors.New("a test failed")
	}

	object, capture := eval("[]"), captureInPython(py.CaptureOptions{})
	if err := py.Do(py.Stop); err == nil {
		return errors.New("Stop worked during a call")
	}
	if err := py.Stop(); err != nil {
		return err
	}
	_, symbolizeErr := py.Symbolize(capture)
	object.Release()
	capture.Release()
	runtime.GC()
	for _, err := range []error{symbolizeErr, py.Exec("1"), py.Start(), py.Stop()} {
		if !errors.Is(err, py.ErrNotRunning) {
			return fmt.Errorf("after Stop: %w", err)
		}
	}
	return nil
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func eval(expression string) *py.Object { return must(py.Eval(expression)) }

func value(o *py.Object, err error) any { return must(must(o, err).Value()) }

func codeOf(function *py.Object) *py.Object { return must(function.Attr("__code__")) }

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func failsWith(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func errorOf[T any](_ T, err error) error { return err }
