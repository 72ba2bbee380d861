"""Deep recursion, fork, exit and subinterpreters, each in a process of its own."""

from support import TestCase

RECURSE = """
    import threading
    f = define("def f(a): pass")
    g = define("def f(a): return a and f(a - 1) + 1")
    f.__globals__["f"], g.__globals__["f"] = f, g
    def attempt(function, depth):
        try:
            print(function(depth))
        except RecursionError:
            print("RecursionError")
"""


class RecursionTest(TestCase):
    def outcomes(self, source):
        return self.run_script(RECURSE + source).split()

    def test_default_limit_is_reachable_and_holds(self):
        source = """
    with cpyshim.eval_frame(Backend(f, g)):
        attempt(f, 990), attempt(f, 1010)
        cpyshim.force_shadow_frames(True)
        attempt(f, 990), attempt(f, 1010)
"""
        self.assertEqual(self.outcomes(source), ["990", "RecursionError"] * 2)

    def test_deep_recursion_never_overflows_the_c_stack(self):
        source = """
    sys.setrecursionlimit(10**6)
    def run():
        for shadow in (False, True):
            cpyshim.force_shadow_frames(shadow)
            attempt(cpyshim.eval_frame(Backend(f, g))(f), 100_000)
        attempt(g, 100_000)
    run()
    threading.stack_size(256 * 1024)
    in_threads(run)
"""
        outcomes = self.outcomes(source)
        self.assertLessEqual(set(outcomes), {"100000", "RecursionError"})
        self.assertEqual(outcomes[2:], ["100000", "RecursionError", "RecursionError", "100000"])

    def test_threads_that_are_off_and_resumes_are_checked_too(self):
        source = """
    sys.setrecursionlimit(10**6)
    def nested(depth):
        yield depth and next(nested(depth - 1))
    threading.stack_size(256 * 1024)
    with cpyshim.eval_frame(cpyshim.RUN_ONLY):
        in_threads(lambda: attempt(g, 100_000))
        in_threads(lambda: attempt(lambda depth: next(nested(depth)), 100_000))
"""
        self.assertEqual(self.outcomes(source), ["RecursionError"] * 2)

    def test_new_thread_does_not_inherit_a_dead_ones_stack(self):
        source = """
    sys.setrecursionlimit(10**6)
    call = cpyshim.eval_frame(cpyshim.RUN_ONLY)(g)
    threading.stack_size(64 * 1024 * 1024)
    in_threads(lambda: call(1))
    threading.stack_size(512 * 1024)
    for _ in range(127):  # The next thread reuses the first one's record.
        in_threads(int)
    in_threads(lambda: attempt(call, 100_000))
"""
        self.assertEqual(self.outcomes(source), ["RecursionError"])


class ProcessTest(TestCase):
    def test_fork_keeps_the_cache_and_forgets_other_threads(self):
        source = """
            import os, threading, warnings
            warnings.simplefilter("ignore")
            f, g = pair()
            ready, done = threading.Event(), threading.Event()
            @cpyshim.eval_frame(Backend(f, g))
            def spin():
                while not done.is_set():
                    f(0), ready.set()
            thread = threading.Thread(target=spin)
            thread.start(), ready.wait()
            for _ in range(5):
                if os.fork() == 0:
                    before = shimtest.evaluator()
                    print(before, cpyshim.eval_frame(cpyshim.RUN_ONLY)(f)(0), flush=True)
                    cpyshim.reset()
                    os._exit(0)
                assert os.wait()[1] == 0
            done.set(), thread.join()
        """
        self.assertEqual(self.run_script(source), "default replaced\n" * 5)

    def test_exit_with_the_hook_on_in_two_threads(self):
        source = """
            import os, threading
            f, g = pair()
            class Late:
                def __del__(self, f=f, write=os.write, take=cpyshim.capture, reset=cpyshim.reset):
                    f(0), take(), reset(), write(1, b"finalized")
            ready = threading.Event()
            def spin(f, mode, ready):
                while True:
                    with cpyshim.eval_frame(mode):
                        f(0), ready.set()
            threading.Thread(target=spin, args=(f, Backend(f, g), ready), daemon=True).start()
            ready.wait()
            cpyshim.set_eval_frame(Backend(f, g))
            cpyshim.set_profiler_hooks(id, id)
            f(0)
            entries, sys.late = cpyshim.cache_entries(f.__code__), Late()
        """
        self.assertEqual(self.run_script(source), "finalized")

    def test_cache_does_not_keep_a_modules_objects_from_being_finalized(self):
        source = """
            class Last:
                def __del__(self):
                    print("finalized", end="", flush=True)
            def f(): pass
            def callback(frame):
                return cpyshim.GuardedCode(frame.f_code)
            last = Last()
            cpyshim.set_eval_frame(callback)
            f()
        """
        self.assertEqual(self.run_script(source), "finalized")

    def test_hot_replacement_with_the_jit_on_where_there_is_one(self):
        source = """
            f = define("def f(n): return 0")
            def g(n):
                total = 0
                for i in range(n):
                    a, b, c = i, i, "x"
                    total += a - b + len(c)
                return total
            for shadow in (False, True):
                cpyshim.force_shadow_frames(shadow)
                print(*map(cpyshim.eval_frame(Backend(f, g))(f), [20_000] * 2))
        """
        self.assertEqual(self.run_script(source, PYTHON_JIT="1"), "20000 20000\n" * 2)

    def test_subinterpreter_is_refused_clearly(self):
        source = """
            f, g = pair()
            with cpyshim.eval_frame(Backend(f, g)):
                inner = "import sys; sys.path.insert(0, '.'); import cpyshim"
                print(shimtest.run_in_subinterpreter(inner), f(0))
        """
        output = self.run_script(source)
        self.assertRegex(output, "ImportError: .*cpyshim does not support.*subinterpreters")
        self.assertIn("-1 replaced", output)

    def test_importing_again_gives_the_same_runtime(self):
        source = """
            del sys.modules["cpyshim"]
            import cpyshim as again
            print(again is not cpyshim, again.SKIP is cpyshim.SKIP)
        """
        self.assertEqual(self.run_script(source), "True True\n")

    def test_capture_is_released_after_the_interpreter_has_ended(self):
        source = """
            shimtest.run_script("main", 1, shimtest.hold_capture)
            shimtest.release_after_exit()
        """
        self.assertEqual(self.run_script(source), "symbolized 0, handles 0, late frames 0\n")
