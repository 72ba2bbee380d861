package bindings

import (
	"fmt"
	"runtime"
	"sync"
	"testing"

	py "github.com/cpyshim/cpyshim/out/cp311"
)

// replacing returns a mode that replaces f with g, and counts its misses.
func replacing(f, g *py.Object, misses *int, guards func(*py.Miss) []py.Guard) py.Mode {
	return must(py.NewMode(func(m *py.Miss) (*py.GuardedCode, error) {
		if !must(m.Code()).Is(codeOf(f)) {
			return nil, py.ErrSkip
		}
		*misses++
		return &py.GuardedCode{Code: codeOf(g), Guards: guards(m)}, nil
	}))
}

func byType(m *py.Miss) []py.Guard {
	return []py.Guard{py.TypeIs("a", must(must(must(m.Locals()).Item("a")).Attr("__class__")))}
}

func TestHitsDoNotCallGoAndScriptsSeeTheCache(t *testing.T) {
	check(py.Reset())
	f, misses := eval("lambda a: None"), 0
	check(py.WithMode(replacing(f, eval("lambda a: a * 2"), &misses, byType), func() error {
		for range 10 {
			equal(t, value(f.Call(2)), int64(4))
		}
		equal(t, value(f.Call("s")), "ss")
		return nil
	}))
	equal(t, value(f.Call(2)), nil)
	equal(t, misses, 2)

	entries := must(py.CacheEntries(codeOf(f)))
	equal(t, fmt.Sprint(entries[1].ID, entries[1].Guards, entries[1].Hits), "0/0 [type(a) is int] 9")
	equal(t, must(entries[1].Check(map[string]any{"a": 1}, nil)), true)
	equal(t, must(py.RecompileReasons(codeOf(f))), [][]string{{"0/0: type(a) is int failed: got str"}})

	check(entries[0].Invalidate())
	listing := eval("lambda f: [str(e.compile_id) for e in __import__('cpyshim').cache_entries(f.__code__)]")
	equal(t, value(listing.Call(f)), []any{"0/0"})
	check(py.ResetCode(codeOf(f)))
	equal(t, len(must(py.CacheEntries(codeOf(f)))), 0)
}

func TestGuardsInGo(t *testing.T) {
	f, misses, told, lookups := eval("lambda a: 0"), 0, "", 0
	var reasons []string
	mode := replacing(f, eval("lambda a: 1"), &misses, func(m *py.Miss) []py.Guard {
		reasons = must(m.Reasons())
		return []py.Guard{
			py.SameAs("len", eval("len")),
			py.Predicate("a", "a > 0", func(a *py.Object) (bool, error) { return value(a, nil).(int64) > 0, nil }),
			py.Predicate("", "one local", func(l *py.Object) (bool, error) { return len(value(l, nil).(map[string]any)) == 1, nil }),
			py.Equals("a.imag", 0),
		}
	})
	check(py.Reset())
	check(py.SetGuardErrorHook(func(guard, _, _ *py.Object) { told = guard.String() }))
	check(py.SetProfilerHook(func(*py.Object) func() { return func() { lookups++ } }))
	check(py.WithMode(mode, func() error {
		for _, a := range []int{1, 2, -1} {
			must(f.Call(a))
		}
		failsWith(t, errorOf(f.Call("not a number")), "panic in Go")
		return nil
	}))
	check(py.SetGuardErrorHook(nil))
	check(py.SetProfilerHook(nil))
	equal(t, []any{misses, told, lookups, reasons}, []any{2, "a > 0", 4, []string{"0/0: a > 0 failed: got -1"}})
}

func TestPoliciesLimitsAndRunOnly(t *testing.T) {
	f, misses := eval("lambda a: 0"), 0
	mode := replacing(f, eval("lambda a: 1"), &misses, byType)
	under := func(mode py.Mode, a any) (result any) {
		check(py.WithMode(mode, func() error { result = value(f.Call(a)); return nil }))
		return result
	}
	equal(t, []any{under(mode, 1), under(py.RunOnly, 1), under(py.RunOnly, "s")}, []any{int64(1), int64(1), int64(0)})
	check(py.SetPolicy(codeOf(f), py.PolicySkip, py.PolicyDefault))
	equal(t, under(mode, 1), int64(0))
	failsWith(t, py.SetPolicy(codeOf(f), 7, 0), "not a policy")
	failsWith(t, errorOf(py.NewMode(nil)), "nil callback")
	failsWith(t, py.SetCacheLimit(-1, py.DefaultCompileLimit), "negative")
	failsWith(t, errorOf(py.SetMode(py.ModeOf(eval("3")))), "TypeError")
}

func TestModeThatAScriptSetsLastsBetweenCalls(t *testing.T) {
	check(py.Exec("import cpyshim; cpyshim.set_eval_frame(cpyshim.RUN_ONLY)"))
	runtime.Gosched()
	equal(t, must(py.SetMode(py.Off)), py.RunOnly)
}

func TestGoroutinesKeepTheirOwnModes(t *testing.T) {
	f := eval("lambda: None")
	check(py.SetCacheLimit(1000, 1000))
	defer func() { check(py.SetCacheLimit(py.DefaultEntryLimit, py.DefaultCompileLimit)) }()
	var group sync.WaitGroup
	for id := range int64(64) {
		group.Go(func() {
			misses := 0
			mode := replacing(f, eval(fmt.Sprint("lambda: ", id)), &misses, func(*py.Miss) []py.Guard { return nil })
			for range 10 {
				equal(t, must(py.SetMode(mode)), py.Off)
				runtime.Gosched()
				equal(t, value(f.Call()), id)
				must(py.SetMode(py.Off))
				runtime.Gosched()
				equal(t, value(f.Call()), nil)
			}
			equal(t, misses, 1)
		})
	}
	group.Wait()
}

func TestDeepRecursionIsAnError(t *testing.T) {
	check(py.Exec("import sys; sys.setrecursionlimit(10**6)\ndef deep(n): return n and deep(n - 1) + 1"))
	defer func() { check(py.Exec("sys.setrecursionlimit(1000)")) }()
	deep := eval("deep")
	failsWith(t, py.WithMode(py.RunOnly, func() error { return errorOf(deep.Call(100_000)) }), "RecursionError")
	equal(t, value(deep.Call(100_000)), int64(100_000))

	intercept(t, eval("lambda: 0"), nil)
	failsWith(t, errorOf(deep.Call(100_000)), "RecursionError")
}
