"""Running replacement code: by cpyshim_eval_code, and by both of the hook's paths."""

import contextlib
import inspect
import random
import sys
import types

import cpyshim
from support import Backend, TestCase, Token, collect, define, evaluator, shimtest, wide


def code_of(thing):
    return getattr(thing, "__code__", thing)


def drive(awaitable):
    try:
        while True:
            awaitable.send(None)
    except StopIteration as stop:
        return stop.value


def random_signature(rng, names):
    """Give each name a random kind of parameter, in the order given."""
    kinds = sorted(rng.choice((0, 1, 1, 2, 3, 4)) for _ in names)
    parameters = []
    for name, kind in zip(names, kinds, strict=True):
        if kind in (2, 4) and any(p.kind == kind for p in parameters):
            continue
        parameters.append(inspect.Parameter(name, kind))
    return inspect.Signature(parameters)


def random_arguments(rng, signature):
    args, kwargs = [], {}
    for p in signature.parameters.values():
        if p.kind == p.VAR_POSITIONAL:
            args += [Token()] * rng.randrange(3)
        elif p.kind == p.VAR_KEYWORD:
            kwargs.update({f"extra{i}": Token() for i in range(rng.randrange(3))})
        elif p.kind == p.KEYWORD_ONLY:
            kwargs[p.name] = Token()
        else:
            args.append(rng.choice((Token(), None, 5, types.CellType(1))))
    return args, kwargs


def random_function(rng, signature, free, outer, tag):
    """Return a function that reports its tag and what it sees by name."""
    names = [*signature.parameters, *free]
    body = [f"local{i} = {i}" for i in range(rng.choice((0, 1, 5, 40)))]
    body.append(f"cells = lambda: [{', '.join(n for n in names if rng.random() < 0.4)}]")
    generator = rng.random() < 0.25
    report = ", ".join(f"{name}={name}" for name in names)
    body.append(f"{'yield' if generator else 'return'} {tag!r}, dict({report})")
    source = f"def f({', '.join(outer)}):\n def g{signature}:\n  {'; '.join(body)}\n return g"
    return define(source)(**outer), generator


class Replacing:
    """Tests that hold however the replacement is run."""

    def test_replacement_differs_in_shape_and_result(self):
        small, large = define("def f(a): return 'small'"), wide(200, "return ('large', a, v199)")
        with self.replace(small, large):
            self.assertEqual([small(1), small(2)], [("large", 1, 0), ("large", 2, 0)])
        with self.replace(large, small):
            self.assertEqual([large(1), large(2)], ["small", "small"])

    def test_new_locals_start_unbound(self):
        f = define("def f(a): pass")
        g = define("def f(a):\n if a: x = y = z = a\n return locals()")
        with self.replace(f, g):
            self.assertEqual([len(f(a)) for a in (1, 0, 1, 0)], [4, 1, 4, 1])

    def test_parameters_move_by_name_whatever_their_kind(self):
        f = define("def f(a, b=2, *rest, k=3, **kw): pass")
        g = define("def f(kw, rest, /, *b, a=9): return a, b, rest, kw")
        with self.replace(f, g):
            self.assertEqual(f(1, z=5), (1, 2, (), {"z": 5}))

    def test_subset_of_free_variables(self):
        a, b, c = "abc"
        f, g = (lambda: a + b + c), (lambda: c + a)
        with self.replace(f, g):
            self.assertEqual([f(), f()], ["ca", "ca"])

    def test_each_closure_keeps_its_own_cells(self):
        make = define("def f(x, y): return (lambda: x + y), (lambda: -y)")
        (first, g), (second, _) = make(1, 2), make(3, 4)
        with self.replace(first, g):
            self.assertEqual([first(), second(), first()], [-2, -4, -2])

    def test_captured_parameter_and_nonlocal_write(self):
        total = 0

        def f(a):
            return a, total

        def g(a):
            nonlocal total
            total += a
            return lambda: a

        with self.replace(f, g):
            self.assertEqual([f(2)(), f(3)(), total], [2, 3, 5])

    def test_super(self):
        class Base:
            def m(self, x):
                return x + 1

        class Child(Base):
            def m(self, x):
                return super().m(x)

            def twice(self, x):
                return 2 * super().m(x)

            def moved(x, self):
                return super().m(x)

        child = Child()
        with self.replace(Child.m, Child.twice):
            self.assertEqual([child.m(1), child.m(2)], [4, 6])
        with self.replace(Child.m, Child.moved):
            self.assertRaisesRegex(ValueError, "__class__.*'self'", child.m, 1)

    def test_generator_coroutine_and_async_generator(self):
        for prefix, statement, finish in (
            ("", "yield", next),
            ("async ", "return", drive),
            ("async ", "yield", lambda generator: drive(anext(generator))),
        ):
            f = define(f"{prefix}def f(a): {statement} 'original'")
            g = define(f"{prefix}def f(a):\n b = c = a\n {statement} b + c")
            with self.replace(f, g):
                self.assertEqual([finish(f(1)), finish(f(2))], [2, 4])

    def test_larger_generator_gets_room_for_its_frame(self):
        f, g = define("def f(a): yield a"), wide(300, "yield a; yield v299")
        with self.replace(f, g):
            made = [f(i) for i in range(20)]
        self.assertEqual(made[0].__sizeof__(), g(0).__sizeof__())
        self.assertEqual([list(m) for m in made], [[i, 0] for i in range(20)])

    def test_module_code(self):
        original, other = (compile(s, "<test>", "exec") for s in ("x = 1", "y = z + w"))
        namespace = {"z": 2}
        with self.replace(original, other):
            exec(original, {"w": 3}, namespace)
        self.assertEqual(namespace, {"z": 2, "y": 5})

    def test_class_body(self):
        source = "def f(n):\n class C:\n  x = {}\n  def m(self): return __class__\n return C"
        make, other = (define(source.format(value)) for value in ("n", "-n"))
        bodies = [next(c for c in f.__code__.co_consts if inspect.iscode(c)) for f in (make, other)]
        with self.replace(*bodies):
            made = make(4)
        self.assertEqual((made.x, made().m()), (-4, made))

    def test_mismatches_are_refused_and_release_everything(self):
        token, f = Token(), define("def f(a): b = 1")
        for replacement, message in (
            (lambda b: b, "parameter 'b'"),
            (lambda a: self, "free variable 'self'"),
            (compile("x = 1", "<test>", "exec"), "module or class code cannot replace f"),
        ):
            with self.replace(f, replacement):
                self.assertRaisesRegex(ValueError, message, f, token)
                self.assert_balanced(
                    lambda: self.assertRaises(ValueError, f, token), token, times=500
                )
        module = compile("x = 1", "<test>", "exec")
        with self.replace(module, lambda: 0):
            self.assertRaisesRegex(ValueError, "function code cannot", exec, module, {})

    def test_traceback_outlives_the_frame(self):
        f, g = define("def f(a): pass"), define("def f(a):\n b = [a]\n raise KeyError")

        def caller():
            try:
                f("kept")
            except KeyError as error:
                return error.__traceback__

        with self.replace(f, g):
            traceback = caller()
        wide(50, "pass")(0)  # Overwrites the data stack.
        collect()
        frame = traceback.tb_next.tb_frame
        self.assertEqual(dict(frame.f_locals), {"a": "kept", "b": ["kept"]})
        self.assertEqual((frame.f_code, frame.f_lineno), (g.__code__, 3))
        self.assertIs(frame.f_back.f_code, caller.__code__)

    def test_nothing_grows_over_many_calls(self):
        token = Token()

        def f(a, b):
            return token

        def returning(a, b):
            return a, b, token

        def raising(b):
            raise KeyError(b)

        def yielding(a):
            yield a, token

        def keeping_its_frame(a, b):
            frame = sys._getframe()
            return frame

        def call():
            with contextlib.suppress(KeyError):
                f(token, b=token)

        for g in (returning, raising, yielding, keeping_its_frame):
            with self.subTest(g.__name__), self.replace(f, g):
                self.assert_balanced(call, token, f, f.__code__, g.__code__, f.__closure__[0])

    def test_over_255_free_variables(self):
        names = [f"v{i}" for i in range(300)]
        every = ", ".join(names)
        make = define(
            f"def f({every}): return (lambda: [{every}]), (lambda: sum([{every}])), (lambda: v299)"
        )
        f, total, last = make(*range(300))
        for g, expected in ((total, sum(range(300))), (last, 299)):
            with self.replace(f, g):
                self.assertEqual([f(), f()], [expected] * 2)

    def test_recursion_across_chunk_boundaries(self):
        def run():
            for before, after in ((1, 300), (300, 1), (170, 171), (1, 2500)):
                f = wide(before, "pass")
                f.__globals__["f"] = f
                with self.replace(f, wide(after, "return a and f(a - 1) + 1 + v0")):
                    self.assertEqual([f(60), f(60)], [60, 60])

        opened, left_open, foreign = shimtest.count_chunks(run)
        self.assertGreater(opened, 20)
        self.assertEqual((left_open, foreign), (0, 0))

    def test_random_signatures_bind_by_name(self):
        for seed in range(150):
            rng = random.Random(seed)
            outer = {f"free{i}": Token() for i in range(4)}
            free = rng.sample(list(outer), rng.randrange(5))
            signature = random_signature(rng, rng.sample("abcdefg", rng.randrange(7)))
            f, _ = random_function(rng, signature, free, outer, "original")

            names = list(signature.parameters)
            other = signature
            if rng.random() < 0.7:
                other = random_signature(rng, rng.sample(names, rng.randint(0, len(names))))
                free = rng.sample(free, rng.randint(0, len(free)))
            g, generator = random_function(rng, other, free, dict.fromkeys(outer), "replaced")

            with self.subTest(seed=seed), self.replace(f, g):
                for _ in range(3):
                    args, kwargs = random_arguments(rng, signature)
                    bound = signature.bind(*args, **kwargs)
                    bound.apply_defaults()
                    values = {**outer, **bound.arguments}
                    expected = {name: values[name] for name in [*other.parameters, *free]}
                    result = f(*args, **kwargs)
                    self.assertEqual(next(result) if generator else result, ("replaced", expected))


class EvalCodeTest(Replacing, TestCase):
    def replace(self, original, replacement):
        code = code_of(replacement)
        return evaluator(code_of(original), lambda fresh, _: code if fresh else None)


class HookTest(Replacing, TestCase):
    shadow = False

    @contextlib.contextmanager
    def replace(self, original, replacement):
        code, answer = code_of(original), cpyshim.GuardedCode(code_of(replacement))
        cpyshim.reset_code(code)
        cpyshim.force_shadow_frames(self.shadow)
        with cpyshim.eval_frame(lambda frame: answer if frame.f_code is code else cpyshim.SKIP):
            yield

    def test_path_shows_in_the_data_stack(self):
        f = wide(50, "pass", top=shimtest.stack_top)
        g = define("def f(a): return top()", top=shimtest.stack_top)

        def run():
            direct = g(0)
            with cpyshim.eval_frame(Backend(f, g)):
                return [f(0) == direct, f(0) == direct]

        cpyshim.force_shadow_frames(self.shadow)
        self.assertEqual(run(), [not self.shadow] * 2)


class HookWithShadowFramesTest(HookTest):
    shadow = True
