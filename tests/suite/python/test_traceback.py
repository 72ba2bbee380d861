"""Captured tracebacks. The oracle is traceback.extract_stack."""

import collections
import gc
import sys
import traceback
import weakref

import cpyshim
from cpyshim import capture, symbolize
from support import FREE_THREADED, Backend, TestCase, Token, collect, define, pair, shimtest


def both():
    return capture(), traceback.extract_stack()


def names(captured, *kinds):
    return [f.name for f in symbolize([captured])[0] if not kinds or f.kind in kinds]


def nest(depth, function):
    return nest(depth - 1, function) if depth else function()


class CaptureTest(TestCase):
    def assert_agrees(self, stacks):
        captured, extracted = stacks
        self.assertIsInstance(captured.summary(), traceback.StackSummary)
        self.assertEqual(list(map(tuple, captured.summary())), list(map(tuple, extracted)))
        self.assertEqual(
            symbolize([captured]),
            [[(f.name, f.filename, f.lineno, "python") for f in reversed(extracted)]],
        )

    def test_agrees_at_any_depth(self):
        for depth in (0, 100, 127, 400):
            self.assert_agrees(nest(depth, both))

    def test_agrees_in_generators_and_coroutines(self):
        def inner():
            yield both()

        def outer():
            yield from inner()

        async def leaf():
            return both()

        async def root():
            return await leaf()

        self.assert_agrees(next(outer()))
        with self.assertRaises(StopIteration) as stop:
            root().send(None)
        self.assert_agrees(stop.exception.value)

    def test_agrees_in_replaced_code(self):
        f, g = define("def f(a): pass"), define("\n\ndef g(a): return a()", "g")
        for shadow in (False, True):
            cpyshim.force_shadow_frames(shadow)
            stacks = cpyshim.eval_frame(Backend(f, g))(f)(both)
            self.assert_agrees(stacks)
            self.assertEqual(names(stacks[0])[1], "g")

    def test_skips_the_trampoline_under_a_hot_init(self):
        class Holder:
            def __init__(self):
                self.stacks = both()

        for _ in range(100):
            holder = Holder()
        self.assert_agrees(holder.stacks)

    def test_skips_incomplete_frames(self):
        seen = []

        def make(a):
            b = c = a
            yield lambda: (a, b, c)

        def observe(phase, info):
            if len(seen) < 20:
                seen.append(both())

        self.addCleanup(gc.set_threshold, *gc.get_threshold())
        gc.callbacks.append(observe)
        gc.set_threshold(1)
        kept = [make(i) for i in range(200)]
        gc.collect()
        gc.callbacks.remove(observe)
        self.assertTrue(kept and seen)
        for stacks in seen:
            self.assert_agrees(stacks)

    def test_skip_and_limit(self):
        def probe(**options):
            return names(nest(200, lambda: capture(**options)))

        whole = probe()
        for skip in (0, 1, 150, 9999):
            self.assertEqual(probe(skip=skip), whole[skip:])
            for limit in (0, 2, 128, 130, 9999):
                self.assertEqual(probe(skip=skip, limit=limit), whole[skip:][:limit])
                self.assertEqual(probe(skip=skip, limit=limit, script=True), whole[skip:][:limit])

    def test_bad_arguments_are_refused(self):
        self.assertRaises(ValueError, capture, skip=-1)
        self.assertRaises(ValueError, capture, limit=-1)
        self.assertRaises(TypeError, capture, skip="1")
        self.assertRaises(TypeError, capture, depth=1)
        self.assertRaises(TypeError, capture, True, python=True)
        self.assertRaises(TypeError, capture, *range(6))
        self.assertRaisesRegex(TypeError, "CapturedTraceback", symbolize, [3])
        self.assertRaises(TypeError, cpyshim.CapturedTraceback)

    def test_buffer_form_records_f_lasti(self):
        def inner():
            return shimtest.capture_into(2, 1), sys._getframe(1).f_lasti

        (captured, offsets), lasti = inner()
        self.assertEqual((len(captured), offsets[0]), (2, lasti))
        self.assertEqual(names(captured), names(capture())[:2])

    def test_takes_16_bytes_a_frame(self):
        small, large = nest(0, capture), nest(100, capture)
        self.assertLessEqual(sys.getsizeof(large) - sys.getsizeof(small), 16 * 100)

    def test_safe_in_an_allocator_hook(self):
        captured, allocations, survived = nest(50, shimtest.capture_in_allocator)
        self.assertEqual((allocations, survived), (1, True))
        self.assertEqual(names(captured, "python"), names(nest(50, capture)))

    def test_safe_at_every_allocation_under_the_hook(self):
        def work():
            f, g = pair()
            with cpyshim.eval_frame(Backend(f, g)):
                return [f(str(x)) for x in (lambda n: (i for i in range(n)))(300)]

        self.assertGreater(shimtest.profile_allocations(work), 300)

    def test_thread_without_the_gil_has_no_python_frames(self):
        self.assertEqual(len(shimtest.capture_without_gil()), 0)
        [frames] = symbolize([shimtest.capture_in_bare_thread()])
        self.assertEqual({frame.kind for frame in frames}, {"native"})


class MixedTest(TestCase):
    def mixed(self, **options):
        def leaf():
            return capture(**options)

        def inlined():
            return leaf()

        def middle():
            return shimtest.run_script("inner script", 7, inlined)

        return shimtest.run_script("outer script", 3, middle)

    def test_script_frames_are_in_call_order(self):
        [frames] = symbolize([self.mixed(script=True)])
        order = ["leaf", "inlined", "inner script", "middle", "outer script", "mixed"]
        self.assertEqual([frame.name for frame in frames[:6]], order)
        self.assertEqual(frames[2], ("inner script", "host.script", 7, "script"))

    def test_python_frames_stand_where_the_evaluator_did(self):
        host = "shimtest_run_script"
        order = ["leaf", "inlined", "inner script", host, "middle", "outer script", host, "mixed"]
        everything = self.mixed(script=True, native=True)
        self.assertEqual([name for name in names(everything) if name in order], order)
        self.assertNotIn("_PyEval_EvalFrameDefault", names(everything))
        self.assertEqual(names(everything, "python"), names(self.mixed()))

    def test_each_kind_is_optional(self):
        self.assertEqual(
            names(self.mixed(python=False, script=True)), ["inner script", "outer script"]
        )
        self.assertEqual(len(self.mixed(python=False)), 0)
        [frames] = symbolize([self.mixed(python=False, native=True)])
        self.assertEqual({frame.kind for frame in frames}, {"native"})
        self.assertIn(("shimtest_run_script", cpyshim.__file__, 0, "native"), frames)

    def test_skip_drops_python_frames_with_all_that_they_called(self):
        kept = self.mixed(script=True, native=True, skip=3)
        self.assertEqual(names(kept, "python", "script")[:2], ["outer script", "mixed"])
        self.assertEqual(len(self.mixed(script=True, native=True, limit=4)), 4)
        del kept
        self.assertEqual(shimtest.script_handles(), 0)

    def test_cycle_through_a_script_frame_is_collected(self):
        function = Token()
        function.captured = shimtest.run_script(function, 1, lambda: capture(script=True))
        alive = weakref.ref(function)
        del function
        collect()
        self.assertEqual((alive(), shimtest.script_handles()), (None, 0))

    def test_unwinders_error_reaches_the_caller(self):
        function = type("Nameless", (), {"__str__": lambda self: 1 / 0})()
        captured = shimtest.run_script(function, 1, lambda: capture(script=True))
        self.assertRaises(ZeroDivisionError, symbolize, [captured])


class SymbolizeTest(TestCase):
    def test_equal_frames_are_one_object(self):
        twins = [define("def f(): return capture()", capture=capture) for _ in range(2)]
        captures = [nest(20, twin) for twin in twins]
        first, second = symbolize(iter(captures))
        self.assertTrue(all(a is b for a, b in zip(first, second, strict=True)))
        self.assertEqual(shimtest.table_size(*captures), (len(set(first)), 2 * len(first)))
        self.assertEqual(symbolize([]), [])

    def test_many_distinct_frames(self):
        source = "def f():\n" + " yield capture(limit=1)\n" * 3000
        stacks = symbolize(define(source, capture=capture)())
        self.assertEqual([stack[0].line for stack in stacks], list(range(2, 3002)))

    def test_any_file_name(self):
        for filename in ("caf\xe9 \U0001f40d.py", "bad\udc80.py", "lone\ud800", "nul\0", ""):
            f = define("def f(): return capture()", capture=capture)
            f.__code__ = f.__code__.replace(co_filename=filename)
            self.assertEqual(symbolize([f()])[0][0].filename, filename)
            self.assertEqual(f().summary()[-1].filename, filename)

    def test_each_failed_allocation_gives_memory_error(self):
        captures = (capture(native=True), nest(3, capture))
        expected, total = shimtest.call_failing(0, symbolize, (captures,))
        for n in range(1, total + 1):
            self.assertIn(
                shimtest.call_failing(n, symbolize, (captures,))[0], (MemoryError, expected)
            )


class LifetimeTest(TestCase):
    def captured_in_dropped_code(self, take):
        f = define("def f(take, local): return take()")
        token = Token()
        code, local = weakref.ref(f.__code__), weakref.ref(token)
        captured = f(take, token)
        del f, token
        collect()
        self.assertEqual((code() is not None, local()), (True, None))
        return captured, code

    def test_holds_code_until_dropped_and_never_locals(self):
        captured, code = self.captured_in_dropped_code(capture)
        self.assertTrue(gc.is_tracked(captured))
        self.assertIn(code(), gc.get_referents(captured))
        del captured
        if FREE_THREADED:  # There, only a collection frees code.
            collect()
        self.assertIsNone(code())

    def test_release_without_the_gil_waits_for_the_next_call(self):
        _, code = self.captured_in_dropped_code(shimtest.hold_capture)
        shimtest.release_in_bare_thread()
        collect()
        self.assertIsNotNone(code())
        capture()
        collect()
        self.assertIsNone(code())

    def test_equal_stacks_are_counted_together(self):
        def here(which):
            if which:
                return capture()
            return capture()

        counts = collections.Counter(nest(3, lambda i=i: here(i % 2)) for i in range(2000))
        self.assertEqual(list(counts.values()), [1000, 1000])
        self.assertNotEqual(capture(), capture(skip=1))
        self.assertNotEqual(capture(), 3)

    def test_nothing_grows_over_many_captures(self):
        def call():
            symbolize([capture(), capture(script=True, limit=3)])

        self.assert_balanced(call, call.__code__, call.__code__.co_name)
