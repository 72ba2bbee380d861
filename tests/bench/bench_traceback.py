"""What a captured traceback costs, beside PyTorch's and the standard library's."""

import statistics
import sys
import time
import traceback
from functools import partial

import cpyshim
from timing import define, loop, measure, ratio, report


def at_depth(depth, function):
    """Call a function with distinct frames under it, so that it is frame number `depth`."""
    for level in range(depth - len(traceback.extract_stack()) - 1):
        function = define(f"def f{level}(): return inner()", f"f{level}", inner=function)
    return function()


def timed(depth, function, count, arguments=""):
    run = partial(loop(arguments), function, count)
    return lambda: at_depth(depth, run)[0]


def captures(depth, with_torch):
    cases = {
        "capture": timed(depth, cpyshim.capture, 5000),
        "extract_stack": timed(depth, traceback.extract_stack, 20),
        "symbolize": timed(depth, lambda: cpyshim.symbolize([cpyshim.capture()]), 300),
    }
    if with_torch:
        from torch._C._profiler import gather_traceback, symbolize_tracebacks

        cases["torch"] = timed(depth, gather_traceback, 5000, "True, False, False")
        cases["torch symbolize"] = timed(
            depth, lambda: symbolize_tracebacks([gather_traceback(True, False, False)]), 300
        )

    results = measure(cases, rounds=21)
    label, cost = f"depth {depth}:", statistics.median(results["capture"])
    report(
        f"{label} extract_stack / capture ({cost:.0f} ns)",
        ratio(results, "extract_stack", "capture"),
    )
    if with_torch:
        report(f"{label} PyTorch's capture / ours", ratio(results, "torch", "capture"), at_least=3)
        both = ratio(results, "torch symbolize", "symbolize")
        report(f"{label} PyTorch's capture and symbolize / ours", both, at_least=1)


def size():
    small, large = (at_depth(depth, lambda: cpyshim.capture()) for depth in (10, 100))
    growth = sys.getsizeof(large) - sys.getsizeof(small)
    report("bytes a frame", growth / (len(large) - len(small)), at_most=16)


def batches():
    def cost_per_frame(count):
        batch = at_depth(20, lambda: [cpyshim.capture() for _ in range(count)])

        def run():
            start = time.thread_time_ns()
            stacks = cpyshim.symbolize(batch)
            return (time.thread_time_ns() - start) / sum(map(len, stacks))

        return run

    results = measure({count: cost_per_frame(count) for count in (10_000, 100_000)}, rounds=7)
    report("symbolize, a frame: 100,000 captures / 10,000", ratio(results, 100_000, 10_000))


def main(with_torch):
    for depth in (10, 100):
        captures(depth, with_torch)
    size()
    batches()
