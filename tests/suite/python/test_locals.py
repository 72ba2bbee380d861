"""Locals by name. The oracle is the interpreter's own f_locals."""

import collections
import sys
import types

from support import TestCase, Token, define, evaluator, shimtest, since


class Probe(list):
    """Records our view of its caller's locals, and then the interpreter's."""

    def __call__(self):
        frame = sys._getframe(1)
        plain = shimtest.frame_locals(frame)
        ours = shimtest.frame_locals(frame, shimtest.HIDDEN)
        self.append(types.SimpleNamespace(plain=plain, ours=ours, theirs=dict(frame.f_locals)))


class LocalsTest(TestCase):
    def probe(self, source, namespace=None):
        probe = Probe()
        scope = {"probe": probe}
        exec(source, scope, scope if namespace is None else namespace)
        self.assertTrue(probe)
        for record in probe:
            self.assertEqual(record.ours.keys(), record.theirs.keys())
            for name, value in record.ours.items():
                self.assertIs(value, record.theirs[name], name)
        return probe

    def test_running_function(self):
        probe = self.probe(
            "def f(a, *rest, k=2, **kw):\n probe()\n b = 3\n probe()\n del a\n probe()\nf(1)"
        )
        self.assertEqual(probe[2].plain, {"rest": (), "k": 2, "kw": {}, "b": 3})

    def test_cells_and_free_variables(self):
        probe = self.probe(
            "def f(a):\n def g():\n  probe()\n  return a\n  b\n probe()\n g()\n b = 2\n g()\nf(1)"
        )
        self.assertEqual([p.plain for p in probe[1:]], [{"a": 1}, {"a": 1, "b": 2}])

    def test_module_includes_its_namespace(self):
        self.assertEqual(self.probe("x = 1\nprobe()")[0].plain["x"], 1)

    def test_namespace_may_be_any_mapping(self):
        probe = self.probe("x = 1\nprobe()", collections.UserDict(y=2))
        self.assertEqual(probe[0].plain, {"x": 1, "y": 2})

    def test_class_body_leaves_out_free_variables(self):
        source = "def f(a):\n class C:\n  b = a\n  def m(self): return __class__\n  probe()\nf(1)"
        seen = self.probe(source)[0].plain
        self.assertEqual((seen["b"], "a" in seen, "__class__" in seen), (1, False, False))

    def test_names_that_a_debugger_added(self):
        source = "import sys\ndef f():\n sys._getframe().f_locals['added'] = 1\n probe()\nf()"
        self.assertEqual(self.probe(source)[0].plain, {"added": 1})

    @since(12)
    def test_hidden_variables_need_the_flag(self):
        for source in (
            "x = 'outer'\n[probe() for x in [1]]\nprobe()",
            "x = 'outer'\n[(probe(), lambda: x) for x in [1]]\nprobe()",
        ):
            inside, after = self.probe(source)
            self.assertEqual((inside.plain["x"], inside.ours["x"]), ("outer", 1))
            self.assertEqual(after.ours["x"], "outer")

    @since(12)
    def test_hidden_variables_stay_out_of_the_namespace(self):
        namespace = {"sys": sys, "t": shimtest}
        exec("[t.merge_locals(sys._getframe(), globals(), t.HIDDEN) for x in [1]]", namespace)
        self.assertNotIn("x", namespace)

    def test_comprehension_in_a_function(self):
        probe = self.probe("def f(a):\n [probe() for x in [a]]\n probe()\nf(1)")
        self.assertEqual((probe[0].plain["x"], "x" in probe[1].plain), (1, False))

    @since(12)
    def test_name_with_two_slots(self):
        source = "def f(x):\n def g(): return [probe() for x in [1]], x, probe()\n g()\nf('free')"
        self.assertEqual(self.probe(source)[1].plain, {"x": "free"})

    def test_paused_generator(self):
        def generator(a):
            b = yield lambda: a
            yield b

        paused = generator(1)
        self.assertEqual(shimtest.frame_locals(paused.gi_frame), {"a": 1})
        next(paused)
        paused.send(2)
        self.assertEqual(shimtest.frame_locals(paused.gi_frame), {"a": 1, "b": 2})
        self.assertEqual(dict(paused.gi_frame.f_locals), {"a": 1, "b": 2})

    def test_finished_and_cleared_frames(self):
        frame = (lambda a: sys._getframe())(1)
        self.assertEqual(shimtest.frame_locals(frame), {"a": 1})
        frame.clear()
        self.assertEqual(shimtest.frame_locals(frame), {})

    def test_unknown_flag_is_refused(self):
        self.assertRaises(ValueError, shimtest.frame_locals, sys._getframe(), 2)


class UnstartedTest(TestCase):
    def unstarted(self, function, *args, **kwargs):
        seen = []
        with evaluator(function.__code__, lambda fresh, names: (seen.append((fresh, names)),)):
            function(*args, **kwargs)
        [(fresh, names)] = seen
        self.assertTrue(fresh)
        return names

    def test_parameters_of_every_kind(self):
        f = define("def f(a, /, b=2, *rest, k, **kw): c = 1")
        self.assertEqual(
            self.unstarted(f, 1, 2, 3, k=4, z=5),
            {"a": 1, "b": 2, "rest": (3,), "k": 4, "kw": {"z": 5}},
        )

    def test_free_variables_come_from_the_closure(self):
        f = define("def f(x):\n return lambda a: (x, unbound)\n unbound = 1")(7)
        self.assertEqual(self.unstarted(f, 1), {"a": 1, "x": 7})

    def test_cell_passed_as_an_argument_is_not_unwrapped(self):
        cell = types.CellType(1)
        self.assertIs(self.unstarted(lambda a: lambda: a, cell)["a"], cell)


class MergeTest(TestCase):
    def paused(self, value):
        def generator(a):
            yield
            b = a
            yield b

        self.generator = generator(value)
        return self.generator.gi_frame

    def test_merge_sets_bound_names_and_deletes_unbound_ones(self):
        for kind in (dict, collections.UserDict):
            for start in ({"a": 0, "b": 0, "other": 0}, {"other": 0}):
                merged = shimtest.merge_locals(self.paused(1), kind(start))
                self.assertEqual(merged, {"a": 1, "other": 0})

    def test_errors_from_the_mapping_reach_the_caller(self):
        class Stubborn(dict):
            def __delitem__(self, key):
                raise PermissionError(key)

        self.assertRaises(PermissionError, shimtest.merge_locals, self.paused(1), Stubborn())
        self.assertRaises(TypeError, shimtest.merge_locals, self.paused(1), 3)

    def test_mapping_may_destroy_the_frame(self):
        test = self

        class Destructive(dict):
            def __setitem__(self, key, value):
                test.generator = None
                super().__setitem__(key, value)

        self.assertEqual(shimtest.merge_locals(self.paused(1), Destructive(b=2)), {"a": 1})

    def test_reading_locals_releases_everything(self):
        token = Token()
        frame = self.paused(token)
        self.assert_balanced(lambda: shimtest.merge_locals(frame, {"b": token}), token)
