"""Modes, callbacks, policies, and sharing the interpreter with other evaluators."""

import contextlib
import inspect
import sys
import threading
import unittest
import weakref

import cpyshim
from support import (
    FREE_THREADED,
    Backend,
    TestCase,
    Token,
    collect,
    define,
    evaluator,
    in_threads,
    pair,
    shimtest,
    since,
    wide,
)


class Recorder(list):
    """A callback that lists the names of frames, and lets them run."""

    def __call__(self, frame):
        self.append(frame.f_code.co_name)


class ModeTest(TestCase):
    def test_set_returns_the_previous_mode(self):
        recorder = Recorder()
        modes = [cpyshim.set_eval_frame(m) for m in (recorder, cpyshim.RUN_ONLY, None)]
        self.assertEqual(modes, [None, recorder, cpyshim.RUN_ONLY])

    def test_bad_mode_is_refused(self):
        for mode in (False, 3, cpyshim.SKIP, cpyshim.DEFAULT):
            self.assertRaisesRegex(
                TypeError, "RUN_ONLY or a callable", cpyshim.set_eval_frame, mode
            )
            self.assertRaises(TypeError, cpyshim.eval_frame, mode)

    def test_hook_is_installed_only_while_on(self):
        with contextlib.suppress(KeyError), cpyshim.eval_frame(cpyshim.RUN_ONLY):
            inside = shimtest.evaluator()
            raise KeyError
        self.assertEqual((inside, shimtest.evaluator()), ("hook", "default"))

    def test_context_manager_nests_and_has_no_frames(self):
        recorder = Recorder()
        scope = cpyshim.eval_frame(recorder)
        with scope:
            with cpyshim.eval_frame(None), scope:
                pass
            inside = cpyshim.get_eval_frame()
        self.assertIs(inside, recorder)
        self.assertEqual(recorder, [])
        self.assertRaises(RuntimeError, scope.__exit__, None, None, None)

    def test_decorator(self):
        recorder = Recorder()

        class Holder:
            @cpyshim.eval_frame(recorder)
            def method(self, a, k=1):
                """The docstring."""
                return a / k

        self.assertEqual(Holder().method(6, k=2), 3)
        self.assertRaises(ZeroDivisionError, Holder().method, 1, 0)
        self.assertEqual(recorder, ["method", "method"])
        self.assertEqual(Holder.method.__code__.co_name, "method")
        self.assertEqual(Holder.method.__doc__, "The docstring.")
        self.assertEqual(str(inspect.signature(Holder().method)), "(a, k=1)")
        self.assert_balanced(lambda: cpyshim.eval_frame(None)(Holder)(), Holder, times=500)

    def test_new_threads_start_off(self):
        f, g = pair()
        with cpyshim.eval_frame(Backend(f, g)):
            results = [f(1), *in_threads(lambda: f(1), cpyshim.get_eval_frame)]
        self.assertEqual(results, ["replaced", "original", None])

    def test_thread_that_dies_with_a_mode_releases_it(self):
        callbacks = [Recorder() for _ in range(150)]
        alive = [weakref.ref(c) for c in callbacks]
        while callbacks:
            in_threads(*[lambda: cpyshim.set_eval_frame(callbacks.pop())] * 10)
        collect()
        self.assertEqual(shimtest.evaluator(), "default")
        self.assertEqual([ref for ref in alive if ref() is not None], [])

    def test_threads_share_a_context_manager(self):
        scope, barrier = cpyshim.eval_frame(cpyshim.RUN_ONLY), threading.Barrier(4)

        def run():
            mine = Recorder()
            with cpyshim.eval_frame(mine):
                with scope:
                    barrier.wait()
                return cpyshim.get_eval_frame() is mine

        self.assertEqual(in_threads(*[run] * 4), [True] * 4)

    def test_run_only_uses_any_entry_and_compiles_nothing(self):
        f, g = pair()
        with cpyshim.eval_frame(Backend(f, g, [cpyshim.type_is("a", int)])):
            f(1)
        with cpyshim.eval_frame(cpyshim.RUN_ONLY):
            results = [f(1), f("text")]
        self.assertEqual(results, ["replaced", "original"])

    @unittest.skipUnless(FREE_THREADED, "needs a free-threaded build")
    def test_importing_leaves_the_gil_off(self):
        self.assertFalse(sys._is_gil_enabled())


class CallbackTest(TestCase):
    def test_none_asks_again_and_skip_does_not(self):
        for answer, expected in ((None, 3), (cpyshim.SKIP, 1)):
            (f, _), calls = pair(), []
            with cpyshim.eval_frame(
                lambda _, calls=calls, answer=answer: calls.append(1) or answer
            ):
                results = [f(1), f(1), f(1)]
            self.assertEqual((results, len(calls)), (["original"] * 3, expected))

    def test_bad_answer_is_refused(self):
        f, g = pair()
        for answer in (g.__code__, cpyshim.RUN_ONLY, 0):
            with self.assertRaisesRegex(TypeError, "GuardedCode, SKIP or None"):
                cpyshim.eval_frame(lambda _, answer=answer: answer)(f)(1)
        self.assertRaises(TypeError, cpyshim.GuardedCode, g)
        self.assertRaises(TypeError, cpyshim.GuardedCode, g.__code__, [3])

    def test_callback_error_pops_the_frame(self):
        token, (f, _) = Token(), pair()

        def callback(frame):
            return 1 / 0 if frame.f_code is f.__code__ else cpyshim.SKIP

        with cpyshim.eval_frame(callback):
            self.assert_balanced(lambda: self.assertRaises(ZeroDivisionError, f, token), token, f)
            self.assertIs(cpyshim.get_eval_frame(), callback)

    def test_frame_view(self):
        free, seen = "free", {}

        def f(a, *rest):
            return free

        def callback(frame):
            frame.state["calls"] = frame.state.get("calls", 0) + 1
            seen.update({n: getattr(frame, n) for n in dir(frame) if not n.startswith("_")})

        with cpyshim.eval_frame(callback):
            f(0)
            f(1, 2)
        expected = {
            "f_code": f.__code__,
            "f_globals": globals(),
            "f_builtins": f.__builtins__,
            "f_locals": {"a": 1, "rest": (2,), "free": "free"},
            "closure": f.__closure__,
            "state": {"calls": 2},
            "miss_reasons": [],
        }
        self.assertEqual(seen, expected)

    def test_namespace_is_read_only_on_demand(self):
        class Namespace(dict):
            reads = 0

            def __iter__(self):
                return super().__iter__()

            def keys(self):
                self.reads += 1
                return super().keys()

        code, namespace, seen = compile("", "<test>", "exec"), Namespace(x=1), []
        cpyshim.eval_frame(Recorder())(exec)(code, {}, namespace)
        self.assertEqual(namespace.reads, 0)
        cpyshim.eval_frame(lambda frame: seen.append(frame.f_locals))(exec)(code, {}, namespace)
        self.assertEqual((namespace.reads, seen), (1, [{"x": 1}]))

    def test_kept_view_raises_and_holds_nothing(self):
        kept, token, (f, _) = [], Token(), pair()
        alive = weakref.ref(token)
        with cpyshim.eval_frame(lambda frame: kept.append(frame) or (frame.f_locals and None)):
            f(token)
        del token
        self.assertIsNone(alive())
        for name in dir(kept[0]):
            if not name.startswith("_"):
                self.assertRaises(ReferenceError, getattr, kept[0], name)

    def test_another_thread_can_read_the_view(self):
        seen, (f, _) = [], pair()
        with cpyshim.eval_frame(lambda frame: seen.extend(in_threads(lambda: frame.f_locals))):
            f(1)
        self.assertEqual(seen, [{"a": 1}])

    def test_callback_may_change_the_function_and_the_mode(self):
        f, g = define("def f(a=lambda: 'default'): return 0"), define("def f(a): return a()")

        def callback(frame):
            f.__code__, f.__defaults__ = (lambda: None).__code__, None
            cpyshim.set_eval_frame(None)
            collect()
            return cpyshim.GuardedCode(g.__code__)

        cpyshim.set_eval_frame(callback)
        self.assertEqual(f(), "default")

    def test_generator_keeps_its_size_when_its_function_changes(self):
        for intercept in (lambda _, action: cpyshim.eval_frame(action), evaluator):
            f, small = wide(300, "yield v299"), define("def f(a): yield")
            size = f(0).__sizeof__()
            with intercept(f.__code__, lambda *_, f=f, g=small: setattr(f, "__code__", g.__code__)):
                generator = f(0)
            self.assertEqual((generator.__sizeof__(), list(generator)), (size, [0]))

    def test_closure_is_unchanged_after_its_locals_were_read(self):
        shared = 1
        f, g = (lambda a: shared), (lambda a: -shared)

        def callback(frame):
            if frame.f_code is not f.__code__:
                return cpyshim.SKIP
            return frame.f_locals and cpyshim.GuardedCode(g.__code__, [len])

        def call():
            cpyshim.reset_code(f.__code__)
            self.assertEqual([f(0), f(0)], [-1, -1])

        with cpyshim.eval_frame(callback):
            self.assert_balanced(call, f.__closure__[0], g.__code__, times=1000)

    def test_c_callback_and_guard(self):
        (f, g), owned = pair(), Token()
        mode, alive = shimtest.c_callback(f.__code__, g.__code__, owned), weakref.ref(owned)
        with cpyshim.eval_frame(mode):
            results = [f(2), f(3), f(4)]
        self.assertEqual(results, ["replaced", "original", "replaced"])
        [entry] = cpyshim.cache_entries(f.__code__)
        self.assertEqual(shimtest.describe_entry(entry), (g.__code__, 0, 0, 1, 1))
        self.assertEqual([entry.check_fn({"a": a}) for a in (6, 7)], [True, False])
        self.assertRaises(TypeError, mode, 3)
        del mode, owned, entry
        cpyshim.reset()
        self.assertIsNone(alive())


class NotOfferedTest(TestCase):
    def test_hook_is_off_in_callbacks_and_guards(self):
        (f, g), (helper, _), seen = pair(), pair(), []

        def callback(frame):
            seen.append(frame.f_code)
            helper(1)
            return cpyshim.GuardedCode(g.__code__, [helper])

        with cpyshim.eval_frame(callback):
            f(1)
            f(1)
            cpyshim.cache_entries(f.__code__)[0].check_fn({})
        self.assertEqual(seen, [f.__code__])

    def test_hook_is_off_in_trace_functions(self):
        recorder, events, (f, _) = Recorder(), [], pair()
        with cpyshim.eval_frame(recorder):
            sys.settrace(lambda frame, event, arg: events.append(frame.f_code))
            f(1)
            sys.settrace(None)
        self.assertEqual((recorder, events.count(f.__code__)), (["f"], 1))

    @since(12)
    def test_hook_is_off_in_monitoring_functions(self):
        recorder, events, (f, _), monitoring = Recorder(), [], pair(), sys.monitoring
        monitoring.use_tool_id(4, "test")
        monitoring.register_callback(4, monitoring.events.PY_START, lambda *a: events.append(a[0]))
        monitoring.set_events(4, monitoring.events.PY_START)
        with cpyshim.eval_frame(recorder):
            f(1)
        monitoring.set_events(4, 0)
        monitoring.free_tool_id(4)
        self.assertEqual((recorder, events.count(f.__code__)), (["f"], 1))

    def test_paused_generator_is_closed_thrown_into_and_collected(self):
        for finish in ("close", "throw", "collect"):
            exits, recorder = [], Recorder()
            manager = type(
                "M",
                (),
                {"__enter__": dict, "__exit__": staticmethod(lambda *a, e=exits: e.append(1))},
            )
            generator = define("def f(m):\n with m:\n  yield\n  yield")(manager())
            next(generator)
            with cpyshim.eval_frame(recorder):
                next(generator)
                if finish == "close":
                    generator.close()
                elif finish == "throw":
                    self.assertRaises(KeyError, generator.throw, KeyError)
                del generator
            self.assertEqual((exits, "f" in recorder), ([1], False))

    def hot_calls_seen(self, source, name):
        run, recorder = define(source), Recorder()
        with cpyshim.eval_frame(recorder):
            run()
        return recorder.count(name)

    def test_hot_init_bypasses_any_hook_only_on_3_13(self):
        source = "class C:\n def __init__(self): pass\ndef f():\n for _ in range(500): C()"
        seen = self.hot_calls_seen(source, "__init__")
        self.assertEqual(seen < 500, sys.version_info[:2] == (3, 13) and not FREE_THREADED)

    def test_hot_getitem_bypasses_any_hook_only_before_3_11_4(self):
        source = "class C:\n def __getitem__(self, i): pass\ndef f():\n for _ in range(500): C()[0]"
        seen = self.hot_calls_seen(source, "__getitem__")
        self.assertEqual(seen < 500, sys.version_info < (3, 11, 4))


class PolicyTest(TestCase):
    def test_every_pair_of_policies(self):
        default, skip, run_only = cpyshim.DEFAULT, cpyshim.SKIP, cpyshim.RUN_ONLY
        # What a cached call and then an uncached one give: 1 if replaced.
        expected = {default: (1, 1), skip: (0, 0), run_only: (1, 0)}
        source = "def f(a, *more): return ({}, *(more and more[0](a, *more[1:])))"
        replacement = define(source.format(1)).__code__

        def callback(frame):
            return cpyshim.GuardedCode(replacement, [cpyshim.equals("a", frame.f_locals["a"])])

        for own in expected:
            for callees in expected:
                top, middle, leaf = (define(source.format(0)) for _ in range(3))
                with cpyshim.eval_frame(callback):
                    top("cached", middle, leaf)
                    cpyshim.set_policy(top.__code__, own, callees)
                    results = top("cached", middle, leaf), top("new", middle, leaf)
                    afterwards = leaf("later")
                wanted = [expected[own], expected[callees], expected[callees]]
                self.assertEqual((list(zip(*results, strict=True)), afterwards), (wanted, (1,)))

    def test_skip_code_spares_callees_until_a_reset(self):
        recorder, f = Recorder(), define("def f(): (lambda: 0)()")
        cpyshim.skip_code(f.__code__)
        with cpyshim.eval_frame(recorder):
            f()
            cpyshim.reset_code(f.__code__)
            f()
        self.assertEqual(recorder, ["<lambda>", "f", "<lambda>"])

    def test_policy_for_callees_holds_in_a_resumed_generator(self):
        recorder, f = Recorder(), define("def f(): yield (lambda: 0)()")
        cpyshim.set_policy(f.__code__, cpyshim.SKIP, cpyshim.SKIP)
        with cpyshim.eval_frame(recorder):
            list(f())
        self.assertEqual(recorder, [])

    def test_bad_arguments_are_refused(self):
        f, _ = pair()
        self.assertRaises(TypeError, cpyshim.set_policy, f.__code__, 1, cpyshim.SKIP)
        for function in (cpyshim.skip_code, cpyshim.reset_code, cpyshim.recompile_reasons):
            self.assertRaisesRegex(TypeError, "expected a code object", function, f)


class OtherEvaluatorTest(TestCase):
    def sees(self, function):
        before = shimtest.frame_count()
        return function(1), shimtest.frame_count() - before

    def test_evaluator_installed_before_ours(self):
        f, g = pair()
        with evaluator(None, None):
            with cpyshim.eval_frame(Backend(f, g)):
                f(1)
                seen = self.sees(f)
            self.assertEqual((seen, shimtest.evaluator()), (("replaced", 1), "test"))

    def test_evaluator_installed_after_ours(self):
        f, g = pair()
        backend = Backend(f, g)
        cpyshim.set_eval_frame(backend)
        f(1)
        shimtest.install(None, None)
        for mode, result in ((None, "original"), (backend, "replaced"), (None, "original")):
            cpyshim.set_eval_frame(mode)
            self.assertEqual((self.sees(f), shimtest.evaluator()), ((result, 1), "test"))
        shimtest.uninstall()
        f(1)
        self.assertEqual(shimtest.evaluator(), "default")

    def test_hook_returns_after_another_evaluator_took_it_out(self):
        f, g = pair()
        with cpyshim.eval_frame(cpyshim.RUN_ONLY):
            shimtest.install(None, None)
        shimtest.uninstall(True)
        self.assertEqual(cpyshim.eval_frame(Backend(f, g))(f)(1), "replaced")
