"""Pushing, reading, running and clearing frames."""

import builtins
import sys
import types
import weakref

from support import TestCase, Token, evaluator, shimtest, wide


class PushTest(TestCase):
    def test_pushed_frame_is_fresh_and_empty(self):
        def f(a, b):
            c = a + b
            return c

        self.assertEqual(
            shimtest.push_and_pop(f, (1,)),
            {
                "slots": [1, ..., ...],
                "fresh": True,
                "code": f.__code__,
                "function": f,
                "globals": globals(),
                "builtins": vars(builtins),
            },
        )

    def test_pushed_frame_runs(self):
        scale = 3
        self.assertEqual(shimtest.push_and_run(lambda a, b: (a - b) * scale, (7, 2)), 15)

    def test_module_code_gets_its_namespace_or_the_globals(self):
        module, namespace = {}, {}
        body = types.FunctionType(compile("x = 1", "<test>", "exec"), module)
        shimtest.push_and_run(body, (), namespace)
        self.assertEqual((namespace, "x" in module), ({"x": 1}, False))
        shimtest.push_and_run(body, ())
        self.assertEqual(module["x"], 1)

    def test_push_run_and_pop_release_everything(self):
        token, namespace = Token(), {}

        def f(a):
            return a

        def call():
            shimtest.push_and_run(f, (token,), namespace)
            shimtest.push_and_pop(f, (token,), namespace)

        self.assert_balanced(call, token, namespace, f, f.__code__)

    def test_frame_larger_than_a_chunk(self):
        self.assertEqual(shimtest.push_and_run(wide(5000, "return a + v4999"), (4,)), 4)

    def test_only_functions_can_be_pushed(self):
        with self.assertRaisesRegex(TypeError, "expected a function, got int"):
            shimtest.push_and_pop(3, ())


class SlotTest(TestCase):
    def test_running_frame_shows_its_slots(self):
        def f(a):
            b = shimtest.describe_frame(sys._getframe())
            return b

        self.assertEqual((f(5)["slots"], f(5)["fresh"]), ([5, ...], False))

    def test_frame_is_not_fresh_at_its_call_event(self):
        seen = []
        sys.setprofile(lambda frame, *_: seen.append(shimtest.describe_frame(frame)))
        (lambda: None)()
        sys.setprofile(None)
        self.assertEqual({d["fresh"] for d in seen}, {False})

    def test_bad_index_is_refused(self):
        with self.assertRaisesRegex(IndexError, "no slot 1 in a frame with 1"):
            shimtest.push_and_pop(lambda a: a, (1, 2))

    def test_free_variable_cannot_be_set(self):
        with self.assertRaisesRegex(ValueError, "'self' is a free variable"):
            shimtest.push_and_pop(lambda: self, (1,))

    def test_running_frame_cannot_be_changed(self):
        with self.assertRaisesRegex(ValueError, "only a fresh frame"):
            shimtest.set_slot(sys._getframe(), 0, None)


def counting(a):
    yield a
    yield a


class GeneratorTest(TestCase):
    def test_clearing_finishes_a_paused_generator(self):
        token = Token()
        generator, alive = counting(token), weakref.ref(token)
        next(generator)
        del token
        shimtest.finish_generator(generator)
        self.assertIsNone(alive())
        self.assertEqual(list(generator), [])
        self.assertIs(generator.gi_code, counting.__code__)

    def test_frame_object_takes_over_from_a_cleared_generator(self):
        for steps in (0, 1):
            generator = counting("kept")
            for _ in range(steps):
                next(generator)
            frame = generator.gi_frame
            shimtest.finish_generator(generator)
            del generator
            self.assertEqual(dict(frame.f_locals), {"a": "kept"})
            self.assertIs(frame.f_code, counting.__code__)

    def test_clearing_generators_releases_everything(self):
        token = Token()

        def call():
            shimtest.finish_generator(counting(token))
            generator = counting(token)
            frame = generator.gi_frame
            shimtest.finish_generator(generator)
            return frame

        self.assert_balanced(call, token, counting, counting.__code__)


class DiscardTest(TestCase):
    def test_evaluator_returns_its_own_value(self):
        token = Token()

        def f(a):
            return a

        with evaluator(f.__code__, lambda *_: ("mine",)):
            self.assertEqual(f(token), "mine")
            self.assert_balanced(lambda: f(token), token, f, f.__code__)

    def test_failed_resume_keeps_the_callers_exception_state(self):
        generator = counting(1)
        next(generator)
        try:
            raise KeyError("outer")
        except KeyError as outer:
            with evaluator(counting.__code__, lambda *_: 1 / 0):
                self.assertRaises(ZeroDivisionError, next, generator)
            self.assertIs(sys.exc_info()[1], outer)

    def test_started_frame_cannot_be_replaced(self):
        generator = counting(1)
        with evaluator(counting.__code__, counting.__code__):
            self.assertRaisesRegex(ValueError, "only a fresh frame", next, generator)
        self.assertEqual(list(generator), [])

    def test_replacement_must_be_code(self):
        with evaluator(counting.__code__, lambda *_: "text"):
            self.assertRaisesRegex(TypeError, "expected a code object", counting, 1)
