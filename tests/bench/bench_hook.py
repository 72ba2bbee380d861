"""What the hook costs a call, beside no hook, the floor and PyTorch Dynamo."""

import itertools
import statistics
import sys
import threading
import time
from functools import partial

import cpyshim
import floor
from timing import define, loop, measure, ratio, report

CALLS = 50_000
COPIES = 7
TWENTY = [f"v{i}" for i in range(20)]
# The signature, the arguments, and the body. A replacement subtracts.
SHAPES = {
    "trivial": ("a, b", "1, 2", "return a {} b"),
    "20 locals": ("a, b", "1, 2", "; ".join(f"{v} = a" for v in TWENTY) + "; return a {} b"),
    "20 arguments": (", ".join(["a", "b", *TWENTY[2:]]), "1, 2" + ", 0" * 18, "return a {} b"),
}
ORIGINAL, REPLACED = 3, -1


def function(shape, operator="+"):
    signature, _, body = SHAPES[shape]
    return define(f"def f({signature}): {body.format(operator)}")


def switch(setter, on, off):
    return partial(setter, on), partial(setter, off)


def our_mode(shape, guard):
    """Return a callback that gives each function a replacement of its own."""
    return lambda _: cpyshim.GuardedCode(function(shape, "-").__code__, [guard])


def dynamo_switch(shape):
    """Cache one entry with one type guard, and leave torch.compile and FX out."""
    from torch._C._dynamo import eval_frame
    from torch._dynamo.guards import GuardManagerType, GuardManagerWrapper
    from torch._dynamo.types import GuardedCode, wrap_guarded_code
    from torch._guards import CompileId

    def callback(frame, cache_entry, state):
        wrapper, kind = GuardManagerWrapper(), GuardManagerType.GUARD_MANAGER
        manager = wrapper.root.framelocals_manager(
            key=("a", 0), source="L['a']", example_value=1, guard_manager_enum=kind
        )
        manager.add_type_match_guard(id(int), ["type(a) is int"], None)
        code = function(shape, "-").__code__
        compile_id = CompileId(frame_id=0, frame_compile_id=0)
        return wrap_guarded_code(GuardedCode(code, wrapper, compile_id, "f"))

    return switch(eval_frame.set_eval_frame, callback, None)


def case(shape, expected, switches=(), prepare=id):
    """Time several copies in turn, as where one lies in memory can sway its speed."""
    copies = [(loop(SHAPES[shape][1]), function(shape)) for _ in range(COPIES)]
    turns = itertools.cycle(copies)

    def batch():
        run, f = next(turns)
        elapsed, result = run(f, CALLS, *switches)
        assert result == expected, f"the batch took the wrong path: {result}"
        return elapsed

    for _, f in copies:
        prepare(f.__code__)
        batch()
    return batch


def calls(shape, with_dynamo):
    hit = switch(cpyshim.set_eval_frame, our_mode(shape, cpyshim.type_is("a", int)), None)
    cases = {
        "no hook": case(shape, ORIGINAL),
        "floor": case(shape, ORIGINAL, switch(floor.enable, True, False)),
        "skip": case(shape, ORIGINAL, hit, cpyshim.skip_code),
        "hit": case(shape, REPLACED, hit),
    }
    if shape == "trivial":
        equal = switch(cpyshim.set_eval_frame, our_mode(shape, cpyshim.equals("a", 1)), None)
        cases["equals"] = case(shape, REPLACED, equal)
    if with_dynamo:
        cases["Dynamo"] = case(shape, REPLACED, dynamo_switch(shape))

    results = measure(cases)
    base = statistics.median(results["no hook"])
    report(f"{shape}: floor / no hook ({base:.0f} ns)", ratio(results, "floor", "no hook"))
    report(f"{shape}: skip / floor", ratio(results, "skip", "floor"), at_most=1.10)
    report(f"{shape}: hit / floor", ratio(results, "hit", "floor"), at_most=1.25)
    if "equals" in cases:
        report(f"{shape}: hit with an equals guard / floor", ratio(results, "equals", "floor"))
    if with_dynamo:
        target = 9 if shape == "trivial" else None
        report(f"{shape}: Dynamo's hit / our hit", ratio(results, "Dynamo", "hit"), at_least=target)


def throughput(workers, expected, switches):
    """Return calls a second, with one thread for each (loop, function)."""
    barrier, results = threading.Barrier(len(workers) + 1), []

    def work(run, f):
        barrier.wait()
        results.append(run(f, 10 * CALLS, *switches)[1])

    threads = [threading.Thread(target=work, args=worker) for worker in workers]
    for thread in threads:
        thread.start()
    start = time.perf_counter()
    barrier.wait()
    for thread in threads:
        thread.join()
    assert results == [expected] * len(workers), results
    return len(workers) * 10 * CALLS / (time.perf_counter() - start)


def scaling():
    workers = [(loop("1, 2"), function("trivial")) for _ in range(2)]
    hit = switch(cpyshim.set_eval_frame, our_mode("trivial", cpyshim.type_is("a", int)), None)

    def under_floor(count):
        floor.enable(True)
        result = throughput(workers[:count], ORIGINAL, ())
        floor.enable(False)
        return result

    cases = {}
    for count in (1, 2):
        cases["floor", count] = partial(under_floor, count)
        cases["hit", count] = partial(throughput, workers[:count], REPLACED, hit)
    results = measure(cases, rounds=21)
    floors, ours = (ratio(results, (name, 2), (name, 1)) for name in ("floor", "hit"))
    report("2 threads / 1 thread: floor", floors)
    report("2 threads / 1 thread: hit", ours, at_least=0.85 * floors)


def main(with_torch):
    for shape in SHAPES:
        calls(shape, with_torch)
    if not getattr(sys, "_is_gil_enabled", lambda: True)():
        scaling()
