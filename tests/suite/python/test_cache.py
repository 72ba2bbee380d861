"""The cache: order, backends, limits, listing, resets and lifetimes."""

import functools
import sys
import threading
import warnings
import weakref

import cpyshim
from support import (
    FREE_THREADED,
    Backend,
    TestCase,
    Token,
    by_type,
    collect,
    define,
    in_threads,
    pair,
    shimtest,
)


def ids(function):
    return [str(entry.compile_id) for entry in cpyshim.cache_entries(function.__code__)]


def by_value(frame):
    return [cpyshim.equals("a", frame.f_locals["a"])]


class ListingTest(TestCase):
    def setUp(self):
        super().setUp()
        self.f, self.g = pair()
        self.call = cpyshim.eval_frame(Backend(self.f, self.g, by_type))(self.f)
        for value in (1, "s", 1.0):
            self.call(value)

    def test_most_recently_used_comes_first(self):
        self.assertEqual(ids(self.f), ["0/2", "0/1", "0/0"])
        self.call(2), self.call(3)
        entries = cpyshim.cache_entries(self.f.__code__)
        self.assertEqual(ids(self.f), ["0/0", "0/2", "0/1"])
        self.assertEqual([entry.hits for entry in entries], [2, 0, 0])
        self.assertEqual([entry.next for entry in entries], [*entries[1:], None])
        self.assertEqual(set(entries), set(cpyshim.cache_entries(self.f.__code__)))

    def test_each_code_object_gets_the_next_frame_number(self):
        f, g = pair()
        cpyshim.eval_frame(Backend(f, g))(f)(0)
        [entry] = cpyshim.cache_entries(f.__code__)
        self.assertEqual((entry.compile_id.frame_number, entry.compile_id.compile_number), (1, 0))

    def test_invalidate_removes_one_entry(self):
        first, middle, last = cpyshim.cache_entries(self.f.__code__)
        middle.invalidate(), middle.invalidate()
        self.assertEqual((first.next, middle.next, middle.valid), (last, None, False))
        self.call("again")
        self.assertEqual(ids(self.f), ["0/3", "0/2", "0/0"])

    def test_entry_is_readable_after_a_reset_and_its_codes_death(self):
        for reset in (cpyshim.reset, lambda: None):
            f, g = pair()
            cpyshim.eval_frame(Backend(f, g, by_type))(f)(1)
            [entry], alive = cpyshim.cache_entries(f.__code__), weakref.ref(f.__code__)
            reset()
            del f, g
            collect()
            entry.invalidate()
            self.assertEqual((alive(), entry.next, entry.hits, entry.valid), (None, None, 0, False))
            self.assertIn("replaced", entry.code.co_consts)
            self.assertEqual([str(guard) for guard in entry.guards], ["type(a) is int"])
            self.assertTrue(entry.check_fn({"a": 1}))

    def test_listing_wants_code(self):
        for thing in (self.f, 3, None):
            self.assertRaisesRegex(
                TypeError, "expected a code object", cpyshim.cache_entries, thing
            )
        cpyshim.skip_code(self.g.__code__)
        self.assertEqual(cpyshim.cache_entries(self.g.__code__), [])
        self.assertEqual(cpyshim.cache_entries(pair()[0].__code__), [])

    def test_check_fn_needs_globals_for_a_global(self):
        f, g = pair()
        cpyshim.eval_frame(Backend(f, g, [cpyshim.equals("G", 1)]))(f)(0)
        [entry] = cpyshim.cache_entries(f.__code__)
        self.assertRaisesRegex(ValueError, "G == 1.*globals", entry.check_fn, {"a": 0})
        self.assertEqual([entry.check_fn({}, {"G": n}) for n in (1, 2)], [True, False])

    def test_reset_code_drops_one_cache_with_its_reasons(self):
        f, g = pair()
        cpyshim.eval_frame(Backend(f, g))(f)(0)
        cpyshim.reset_code(self.f.__code__)
        self.assertEqual((ids(self.f), ids(f)), ([], ["1/0"]))
        self.assertEqual(cpyshim.recompile_reasons(self.f.__code__), [])


class BackendTest(TestCase):
    def test_entry_matches_only_under_its_backend(self):
        f, g = pair()
        first, second = Backend(f, g), Backend(f, lambda a: "second")
        results = [cpyshim.eval_frame(b)(f)(0) for b in (first, second, first, second)]
        self.assertEqual(results, ["replaced", "second"] * 2)
        self.assertEqual(second.misses, [["0/0: backend is <backend> failed: got <backend>"]])

    def test_backend_attribute_is_compared_by_equality(self):
        f, g = pair()
        first, second = Backend(f, g), Backend(f, lambda a: "second")
        first.backend, second.backend = ["same"], ["same"]
        self.assertEqual([cpyshim.eval_frame(b)(f)(0) for b in (first, second)], ["replaced"] * 2)


class LimitTest(TestCase):
    def run_values(self, values, between=lambda f: None):
        f, g = pair()
        call, results = cpyshim.eval_frame(Backend(f, g, by_value))(f), []
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            for value in values:
                results.append(call(value) == "replaced")
                between(f)
        self.assertEqual([w.category for w in caught], [RuntimeWarning])
        self.assertIn("f (<test>:1) has reached its cache limit", str(caught[0].message))
        return results

    def test_entry_limit_warns_once_and_leaves_the_code_run_only(self):
        self.assertEqual(self.run_values([*range(10), 0]), [True] * 8 + [False, False, True])

    def test_larger_limit(self):
        cpyshim.set_cache_limit(entries=40)
        self.assertEqual(self.run_values([*range(41), 0]), [True] * 40 + [False, True])

    def test_compile_limit_counts_invalidated_entries(self):
        def invalidate(f):
            for entry in cpyshim.cache_entries(f.__code__):
                entry.invalidate()

        cpyshim.set_cache_limit(compiles=3)
        self.assertEqual(self.run_values([0] * 5, invalidate), [True] * 3 + [False] * 2)

    def test_negative_limit_is_refused(self):
        self.assertRaises(ValueError, cpyshim.set_cache_limit, -1)


class LifetimeTest(TestCase):
    def test_dropped_function_frees_its_cache(self):
        (f, g), guard, kept = pair(), functools.partial(len), Token()
        f.__globals__["f"] = f
        backend = Backend(f, g, lambda frame: [guard, frame.state.setdefault(0, kept) and len])
        cpyshim.eval_frame(backend)(f)(0)
        alive = [weakref.ref(x) for x in (f, f.__code__, g.__code__, backend, guard, kept)]
        f = g = backend = guard = kept = None
        collect()
        self.assertEqual([ref() for ref in alive], [None] * 6)

    def test_code_that_replaces_itself_is_freed(self):
        f, _ = pair()
        cpyshim.eval_frame(lambda frame: cpyshim.GuardedCode(frame.f_code))(f)(0)
        self.assertIs(cpyshim.cache_entries(f.__code__)[0].code, f.__code__)
        alive = weakref.ref(f.__code__)
        del f
        collect()
        self.assertIsNone(alive())

    def test_reset_frees_a_function_that_its_guard_refers_to(self):
        f, g = pair()
        cpyshim.eval_frame(Backend(f, g, [lambda names, f=f: f]))(f)(0)
        alive = weakref.ref(f)
        del f
        collect()
        self.assertIsNotNone(alive())
        cpyshim.reset()
        collect()
        self.assertIsNone(alive())

    def test_another_user_of_co_extra(self):
        for use_ours in (False, True):
            (f, g), token = pair(), Token()
            if use_ours:
                cpyshim.eval_frame(Backend(f, g))(f)(0)
            shimtest.set_other_extra(f.__code__, token)
            self.assertEqual(len(ids(f)), use_ours)
            alive = weakref.ref(token)
            del f, token
            collect()
            self.assertIsNone(alive())

    def test_long_chain_of_replacements_is_freed_without_overflow(self):
        f, _ = pair()
        answers = [f.__code__]
        last = weakref.ref(f.__code__)
        with cpyshim.eval_frame(lambda _: cpyshim.GuardedCode(answers.pop())):
            for _ in range(50_000):
                f.__code__ = f.__code__.replace()
                f(0)
                answers.append(f.__code__)
        f = answers = None
        collect()
        if FREE_THREADED:  # Each collection frees only one more link.
            cpyshim.reset()
            collect()
        self.assertIsNone(last())

    def test_misses_and_listings_release_everything(self):
        (f, g), token = pair(), Token()
        backend = Backend(
            f, g, lambda frame: [*by_type(frame), cpyshim.same_as("a.__class__", Token)]
        )

        def cycle():
            with cpyshim.eval_frame(backend):
                f(token), f(1), f(token)
            for entry in cpyshim.cache_entries(f.__code__):
                entry.check_fn({"a": token}), repr(entry), str(entry.compile_id), entry.next
            cpyshim.recompile_reasons(f.__code__), cpyshim.reset(), backend.misses.clear()

        self.assert_balanced(cycle, token, backend, g.__code__, times=2000)


class InterferenceTest(TestCase):
    def test_entry_is_held_while_its_guard_resets_the_cache(self):
        for verdict, expected in ((True, "replaced"), (False, "original")):
            f, seen, refs = pair()[0], [], []

            def resetting(names, verdict=verdict, seen=seen, refs=refs):
                cpyshim.reset()
                collect()
                seen.extend(ref() is not None for ref in refs)
                return verdict

            def callback(frame, refs=refs, resetting=resetting):
                code, later_guard = pair()[1].__code__, functools.partial(len)
                refs += [weakref.ref(code), weakref.ref(later_guard)]
                return cpyshim.GuardedCode(code, [resetting, later_guard])

            cpyshim.eval_frame(callback)(f)(0)
            self.assertEqual(cpyshim.eval_frame(cpyshim.RUN_ONLY)(f)(0), expected)
            self.assertEqual((seen, ids(f)), ([True, True], []))

    def test_frames_code_outlives_a_guard_that_drops_it(self):
        (f, g), seen = pair(), []
        original = weakref.ref(f.__code__)

        def dropping(names):
            f.__code__ = g.__code__
            collect()
            seen.append(original() is not None)

        cpyshim.eval_frame(Backend(f, g, [dropping]))(f)(0)
        self.assertEqual((cpyshim.eval_frame(cpyshim.RUN_ONLY)(f)(0), seen), ("original", [True]))

    def test_comparisons_properties_and_finalizers_may_reset(self):
        class Meddler:
            def __eq__(self, other):
                return cpyshim.reset() is None

            def __del__(self):
                cpyshim.reset()

            attribute = property(lambda self: cpyshim.reset())

        f, g = pair()
        for _ in range(20):
            backend = Backend(f, g, lambda _: [cpyshim.equals("a.attribute", Meddler())])
            backend.backend = Meddler()
            call = cpyshim.eval_frame(backend)(f)
            self.assertEqual([call(Meddler()), call(Meddler())], ["replaced"] * 2)

    def test_replacement_may_reset_its_own_entry(self):
        f = define("def f(a): pass", cpyshim=cpyshim, collect=collect)
        source = "def f(a):\n if a: cpyshim.reset(); collect()\n return 'finished'"

        def callback(frame):
            mine = frame.f_code is f.__code__
            return cpyshim.GuardedCode(define(source).__code__) if mine else None

        with cpyshim.eval_frame(callback):
            results = [f(0), f(1), f(1)]
        self.assertEqual(results, ["finished"] * 3)

    def test_four_threads_call_while_a_fifth_resets(self):
        f, finished = define("def f(a): return None"), threading.Barrier(5)
        doubled = define("def f(a): return a * 2").__code__
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1e-5)
        cpyshim.set_cache_limit(1000, 1_000_000)

        def callback(frame):
            extra = [lambda names: True] if frame.f_locals["a"] == "s" else []
            return cpyshim.GuardedCode(doubled.replace(), by_type(frame) + extra)

        def call():
            wrong = 0
            try:
                for value in (1, 2, 3, "s", 1.5) * 40:
                    with cpyshim.eval_frame(callback):
                        for _ in range(25):
                            wrong += f(value) != value * 2
            finally:
                finished.wait()
            return wrong

        def disturb():
            while finished.n_waiting < 4:
                for entry in cpyshim.cache_entries(f.__code__)[:1]:
                    entry.invalidate()
                cpyshim.reset_code(f.__code__), cpyshim.reset()
            finished.wait()

        self.assertEqual(in_threads(call, call, call, call, disturb), [0, 0, 0, 0, None])
