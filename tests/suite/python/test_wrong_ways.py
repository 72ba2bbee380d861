"""Mistakes that hand-kept copies of these routines have made, one test each."""

import collections
import ctypes
import dis
import sys
import weakref

import cpyshim
from support import TestCase, Token, define, evaluator, shimtest, since, wide


class WrongWaysTest(TestCase):
    def test_chunks_come_from_the_arena_allocator(self):
        f, g = define("def f(a): pass"), wide(3000, "return a")
        with evaluator(f.__code__, g.__code__):
            self.assertEqual(shimtest.count_chunks(lambda: f(1)), (2, 0, 0))

    def test_generator_frame_is_not_popped(self):
        generator = define("def f():\n yield 1\n yield 2")()
        next(generator)
        top = shimtest.stack_top()
        with evaluator(generator.gi_code, lambda *_: 1 / 0):
            self.assertRaises(ZeroDivisionError, next, generator)
        self.assertEqual(shimtest.stack_top(), top)
        self.assertFalse(generator.gi_running)
        self.assertEqual(list(generator), [])

    def test_function_version_is_not_copied(self):
        f, call = define("def f(a, b): return a - b"), define("def f(g): return g(5, 3)")
        for _ in range(200):
            call(f)
        copy = shimtest.function_copy(f, define("def f(a, b, c): return c").__code__)
        self.assertNotEqual(shimtest.function_version(copy), shimtest.function_version(f))
        self.assertRaisesRegex(TypeError, "missing 1 required", call, copy)

    @since(12)
    def test_function_watchers_see_the_copy(self):
        f = define("def f(): pass")
        self.assertEqual(shimtest.watch_copy(f, f.__code__), 1)

    def test_lazy_annotations_reach_the_copy(self):
        f = define("def f(a: int): pass")
        self.assertEqual(shimtest.function_copy(f, f.__code__).__annotations__, {"a": int})

    def test_cells_are_not_copied_by_position(self):
        f = define("def f(a, b): return lambda: a")
        g = define("def f(a, b):\n c = d = b\n return lambda: (a, b, c, d)")
        with evaluator(f.__code__, g.__code__):
            self.assertEqual(f(1, 2)(), (1, 2, 2, 2))

    def test_shadow_has_the_locals_mapping(self):
        original, other = (compile(s, "<test>", "exec") for s in ("x = 1", "x = 2"))
        namespace = collections.UserDict()
        with evaluator(original, other):
            exec(original, {}, namespace)
        self.assertEqual(namespace, {"x": 2})

    def test_failed_push_raises_and_disposes_of_the_frame(self):
        token, f, g = Token(), define("def f(a): pass"), wide(6000, "pass")

        def call():
            self.assertRaises(MemoryError, shimtest.call_without_chunks, f, (token,))

        with evaluator(f.__code__, g.__code__):
            shimtest.count_chunks(lambda: self.assert_balanced(call, token, times=100))

    def test_reading_locals_leaves_the_frame_alone(self):
        shared = 1

        def f(a):
            del a
            return shared, sys._getframe()

        for answer in (None, f.__code__):
            with evaluator(f.__code__, lambda *_, answer=answer: answer):
                self.assert_balanced(lambda: f(0), f.__closure__[0], times=1000)
                token = Token()
                alive, (_, frame) = weakref.ref(token), f(token)
            del token
            self.assertIsNone(alive(), frame)

    def test_prologue_may_start_with_extended_arg(self):
        every = ", ".join(f"v{i}" for i in range(300))
        f = define(f"def f({every}): return lambda: [{every}]")(*range(300))
        self.assertEqual(dis.opname[f.__code__.co_code[0]], "EXTENDED_ARG")
        with evaluator(f.__code__, lambda _, names: (names,)):
            self.assertEqual(f(), {f"v{i}": i for i in range(300)})

    @since(12)
    def test_one_name_may_have_two_slots(self):
        source = "def f(x):\n def g(): return {}, [x for x in (1, 2)], x\n return g"
        f, g = (define(source.format(tag))("free") for tag in (0, 1))
        self.assertIn("x", set(f.__code__.co_varnames) & set(f.__code__.co_freevars))
        with evaluator(f.__code__, lambda _, names: (names,)):
            self.assertEqual(f(), {"x": "free"})
        with evaluator(f.__code__, g.__code__):
            self.assertEqual(f(), g())

    def test_unbound_names_raise_no_key_errors(self):
        def allocations(count):
            generator = define(
                f"def f():\n yield\n {' = '.join(f'v{i}' for i in range(count))} = 0"
            )()
            return shimtest.call_failing(0, shimtest.merge_locals, (generator.gi_frame, {}))[1]

        self.assertLess(allocations(200), allocations(1) + 10)

    def test_runtime_state_is_not_read(self):
        ctypes.c_char.in_dll(ctypes.pythonapi, "_PyRuntime")  # The name is right.
        with open(cpyshim.__file__, "rb") as library:
            self.assertFalse(b"\0_PyRuntime\0" in library.read())

    def test_each_failed_allocation_gives_memory_error(self):
        token, outcomes = Token(), set()
        for n in range(1, 1000):
            f, g = define("def f(x, y): return (lambda a: (x, y)), (lambda a: (yield y))")(1, 2)

            # It does little of its own: not all of CPython survives a failed allocation.
            def callback(frame, code=g.__code__):
                _ = frame.f_locals, frame.state, frame.miss_reasons
                return cpyshim.GuardedCode(code, (len, cpyshim.equals("a", 0)))

            with cpyshim.eval_frame(callback):
                if n % 2:
                    f(0)
                before = shimtest.stack_top(), sys.getrefcount(token)
                result, allocations = shimtest.call_failing(n // 2, f, (token,))
            outcomes.add(result if isinstance(result, type) else next(result))
            del result
            self.assertEqual((shimtest.stack_top(), sys.getrefcount(token)), before)
            if n % 2 and allocations < n // 2:
                break
        self.assertEqual(outcomes, {MemoryError, 2})
