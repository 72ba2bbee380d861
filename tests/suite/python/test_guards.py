"""Guards, and the reasons that they give."""

import logging
import sys
import types
import weakref

import cpyshim
from cpyshim import equals, same_as, type_is
from support import Backend, TestCase, Token, by_type, collect, define, pair, shimtest


class GuardTest(TestCase):
    def accepted(self, guard, *values):
        """Cache an entry, and return whether it runs for each value."""
        f, g = pair()
        cpyshim.eval_frame(Backend(f, g, [guard]))(f)(None)
        with cpyshim.eval_frame(cpyshim.RUN_ONLY):
            results = [f(value) == "replaced" for value in values]
        for entry in cpyshim.cache_entries(f.__code__):
            self.assertEqual([entry.check_fn({"a": v}, f.__globals__) for v in values], results)
        return results

    def test_type_is_wants_the_exact_type(self):
        self.assertEqual(self.accepted(type_is("a", int), 1, True, "1"), [True, False, False])
        self.assertEqual(self.accepted(type_is("a", Token), Token(), Token), [True, False])

    def test_same_as_wants_the_object(self):
        for value, other in ((Token(), None), ([], []), (None, 0)):
            self.assertEqual(self.accepted(same_as("a", value), value, other), [True, False])

    def test_equals_compares(self):
        self.assertEqual(self.accepted(equals("a", [1]), [1], [2], 1), [True, False, False])

    def test_callable_gets_the_locals(self):
        self.assertEqual(self.accepted(lambda names: names["a"], 1, 0), [True, False])

    def test_attributes_and_missing_ones(self):
        good, bad = (types.SimpleNamespace(x=types.SimpleNamespace(y=y)) for y in (1, 2))
        self.assertEqual(self.accepted(equals("a.x.y", 1), good, bad, 0), [True, False, False])

    def test_builtin_and_missing_names(self):
        self.assertEqual(self.accepted(same_as("len", len), 0), [True])
        self.assertEqual(self.accepted(equals("nowhere", None), 0), [False])

    def test_globals_and_free_variables_are_read_at_each_call(self):
        f = define("def f(x): return lambda: x", G=1)(1)
        backend = Backend(f, lambda: "replaced", [equals("G", 1), equals("x", 1)])
        with cpyshim.eval_frame(backend):
            f()
            f()
            f.__closure__[0].cell_contents = 2
            f()
            del f.__globals__["G"]
            f()
        self.assertEqual(backend.misses[1], ["0/0: x == 1 failed: got 2"])
        self.assertRegex(backend.misses[2][0], "G == 1 failed: got nothing.*missing")
        self.assertEqual(len(backend.misses), 3)

    def test_module_code_reads_its_namespace_first(self):
        original, other = (compile(s, "<test>", "eval") for s in ("0", "1"))
        cpyshim.eval_frame(Backend(original, other, [equals("x", 1)]))(eval)(original, {})
        with cpyshim.eval_frame(cpyshim.RUN_ONLY):
            results = eval(original, {"x": 1}, {}), eval(original, {"x": 1}, {"x": 2})
        self.assertEqual(results, (1, 0))

    def test_class_body_reads_its_free_variables(self):
        make = define("def f(x):\n class C: y = x", x=1)
        [body] = (c for c in make.__code__.co_consts if isinstance(c, types.CodeType))
        backend = Backend(body, body, [type_is("x", int)])
        with cpyshim.eval_frame(backend):
            make(2), make(3), make("s")
        self.assertEqual(backend.misses, [[], ["0/0: type(x) is int failed: got str"]])

    def test_bad_guards_are_refused(self):
        for source in ("", "a.", ".a", "a..b", "a[0]", "a b", "a\0"):
            self.assertRaises(ValueError, equals, source, 1)
        self.assertRaisesRegex(TypeError, "expected a type", type_is, "a", 3)

    def test_death_of_a_weakly_held_object_invalidates(self):
        for make, guard in ((Token, same_as), (lambda: type("T", (), {}), type_is)):
            (f, g), thing = pair(), make()
            backend, alive = Backend(f, g, [guard("a", thing)]), weakref.ref(thing)
            cpyshim.eval_frame(backend)(f)(0)
            [entry] = cpyshim.cache_entries(f.__code__)
            del thing
            collect()
            self.assertEqual((alive(), entry.valid), (None, False))
            self.assertEqual(cpyshim.cache_entries(f.__code__), [])
            self.assertEqual(cpyshim.eval_frame(cpyshim.RUN_ONLY)(f)(None), "original")

    def test_dead_entries_make_room(self):
        f, g = pair()
        with cpyshim.eval_frame(Backend(f, g, lambda frame: [same_as("a", frame.f_locals["a"])])):
            results = {f(Token()) for _ in range(30)}
        self.assertEqual(results, {"replaced"})

    def test_hit_allocates_nothing(self):
        f, g = pair()
        for guard in (type_is("a", int), equals("a", 1), same_as("len", len)):
            with cpyshim.eval_frame(Backend(f, g, [guard])):
                f(1)
                outcome = shimtest.call_failing(0, f, (1,))
            self.assertEqual(outcome, ("replaced", 0))


class GuardErrorTest(TestCase):
    def setUp(self):
        super().setUp()
        self.f, g = pair()
        self.guard = lambda names: 1 / 0
        self.backend = Backend(self.f, g, [self.guard])
        cpyshim.eval_frame(self.backend)(self.f)(0)

    def test_guard_error_pops_the_frame(self):
        token = Token()
        with cpyshim.eval_frame(self.backend):
            self.assert_balanced(lambda: self.assertRaises(ZeroDivisionError, self.f, token), token)

    def test_error_hook_is_told_and_the_caller_gets_the_error(self):
        told = []
        cpyshim.set_guard_error_hook(lambda *args: told.append(args))
        with self.assertRaises(ZeroDivisionError) as caught:
            cpyshim.eval_frame(self.backend)(self.f)(0)
        self.assertEqual(told, [(self.guard, self.f.__code__, caught.exception)])

    def test_error_hook_cannot_hide_the_error(self):
        unraisable = []
        self.addCleanup(setattr, sys, "unraisablehook", sys.unraisablehook)
        sys.unraisablehook = lambda info: unraisable.append(info.exc_type)
        cpyshim.set_guard_error_hook(lambda *args: [][0])
        self.assertRaises(ZeroDivisionError, cpyshim.eval_frame(self.backend)(self.f), 0)
        self.assertEqual(unraisable, [IndexError])

    def test_profiler_hooks_surround_each_lookup(self):
        events, (f, g) = [], pair()
        cpyshim.set_profiler_hooks(lambda code: events.append(code) or "token", events.append)
        with cpyshim.eval_frame(Backend(f, g)):
            f(0)
            f(0)
        self.assertRaises(ZeroDivisionError, cpyshim.eval_frame(self.backend)(self.f), 0)
        cpyshim.clear_profiler_hooks()
        cpyshim.eval_frame(cpyshim.RUN_ONLY)(f)(0)
        self.assertEqual(events, [f.__code__, "token"] * 2 + [self.f.__code__, "token"])

    def test_observers_must_be_callable(self):
        self.assertRaises(TypeError, cpyshim.set_guard_error_hook, 3)
        self.assertRaises(TypeError, cpyshim.set_profiler_hooks, len, None)


class ReasonTest(TestCase):
    def test_each_recompile_names_each_rejected_entry(self):
        f, g = pair()
        with self.assertLogs("cpyshim.recompiles", logging.DEBUG) as logs:
            with cpyshim.eval_frame(Backend(f, g, by_type)):
                f(1), f("s"), f(1.0)
        first, second = cpyshim.recompile_reasons(f.__code__)
        self.assertEqual(str(first), "0/0: type(a) is int failed: got str")
        self.assertEqual(
            list(second),
            ["0/1: type(a) is str failed: got float", "0/0: type(a) is int failed: got float"],
        )
        reason = second[0]
        self.assertEqual(
            (reason.compile_id, reason.guard, reason.seen), ((0, 1), "type(a) is str", "float")
        )
        self.assertEqual([record.levelno for record in logs.records], [logging.DEBUG] * 2)
        self.assertIn(str(second), logs.output[1])

    def test_guards_run_once_for_a_miss(self):
        (f, g), runs = pair(), []
        backend = Backend(f, g, [define("def f(names): runs.append(1)", runs=runs)])
        with cpyshim.eval_frame(backend):
            f(1), f(1)
        self.assertEqual((runs, backend.misses[1]), ([1], ["0/0: f failed: got None"]))

    def test_reasons_survive_awkward_values_and_keep_none(self):
        class Broken:
            def __repr__(self):
                raise KeyError

        (f, g), broken = pair(), Broken()
        backend, alive = Backend(f, g, [equals("a", 0)]), weakref.ref(broken)
        with cpyshim.eval_frame(backend):
            f(0), f(broken), f("%s" * 1000)
        del broken
        self.assertIsNone(alive())
        self.assertEqual(backend.misses[1], ["0/0: a == 0 failed: got <Broken object>"])
        self.assertRegex(backend.misses[2][0], r"got '(%s){48}\.\.\.$")
