"""What the behaviour tests share."""

import contextlib
import gc
import importlib.util
import os
import subprocess
import sys
import sysconfig
import textwrap
import threading
import unittest

import cpyshim

_spec = importlib.util.spec_from_file_location("shimtest", cpyshim.__file__)
shimtest = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(shimtest)

FREE_THREADED = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))


def since(minor):
    return unittest.skipIf(sys.version_info < (3, minor), f"needs Python 3.{minor}")


class Token:
    """An object whose references can be counted and whose death can be seen."""


def define(source, name="f", filename="<test>", **namespace):
    """Run source in new globals, so that its code has a life of its own."""
    exec(compile(textwrap.dedent(source), filename, "exec"), namespace)
    return namespace.pop(name)


def pair():
    return define("def f(a): return 'original'"), define("def f(a): return 'replaced'")


def wide(count, result, signature="a", **namespace):
    """Return a function with that many bound locals."""
    names = " = ".join(f"v{i}" for i in range(count))
    return define(f"def f({signature}):\n {names} = 0\n {result}", **namespace)


def collect():
    # Code in a cache dies only in the collection after its owner's.
    for _ in range(3):
        gc.collect()


@contextlib.contextmanager
def evaluator(code, action):
    """Install the test extension's own eval-frame function."""
    shimtest.install(code, action)
    try:
        yield
    finally:
        shimtest.uninstall()


class Backend:
    """A callback that replaces one function, and lists the misses."""

    def __init__(self, function, replacement, guards=()):
        self.code_id = id(getattr(function, "__code__", function))
        self.replacement = getattr(replacement, "__code__", replacement)
        self.guards = guards
        self.misses = []

    def __call__(self, frame):
        if id(frame.f_code) != self.code_id:
            return cpyshim.SKIP
        self.misses.append([str(reason) for reason in frame.miss_reasons])
        guards = self.guards(frame) if callable(self.guards) else self.guards
        return cpyshim.GuardedCode(self.replacement, guards)

    def __repr__(self):
        return "<backend>"


def by_type(frame):
    return [cpyshim.type_is("a", type(frame.f_locals["a"]))]


def in_threads(*functions):
    """Run the functions at once; return their results or raise their error."""
    outcomes = [None] * len(functions)

    def run(index):
        try:
            outcomes[index] = (functions[index](), None)
        except BaseException as error:
            outcomes[index] = (None, error)

    threads = [threading.Thread(target=run, args=(i,)) for i in range(len(functions))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    for _, error in outcomes:
        if error is not None:
            raise error
    return [result for result, _ in outcomes]


class TestCase(unittest.TestCase):
    def setUp(self):
        cpyshim.reset()

    def tearDown(self):
        mode = cpyshim.set_eval_frame(None)
        cpyshim.set_cache_limit()
        cpyshim.set_guard_error_hook(None)
        cpyshim.clear_profiler_hooks()
        cpyshim.force_shadow_frames(False)
        cpyshim.reset()
        self.assertIsNone(mode)
        self.assertEqual(shimtest.evaluator(), "default")

    def assert_balanced(self, call, *objects, times=10_000):
        """Check that calls leave references, memory and the data stack as they were."""

        def repeat(count):
            for _ in range(count):
                call()

        def measure():
            collect()
            # The attribute cache keeps thousands of the names that it has seen.
            (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
            return shimtest.stack_top(), [sys.getrefcount(o) for o in objects]

        total = getattr(sys, "gettotalrefcount", int)
        repeat(50)
        before = measure()
        blocks, references = sys.getallocatedblocks(), total()
        repeat(times)
        self.assertEqual(measure(), before)
        self.assertLess(sys.getallocatedblocks() - blocks, times // 4 + 20)
        self.assertLess(abs(total() - references), times // 4 + 20)

    def run_script(self, source, **environment):
        """Run source in a new interpreter, which must exit cleanly."""
        prelude = "import cpyshim, sys\nfrom support import *\n"
        done = subprocess.run(
            [sys.executable, "-c", prelude + textwrap.dedent(source)],
            cwd=os.path.dirname(__file__),
            env={**os.environ, **environment},
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout + done.stderr
