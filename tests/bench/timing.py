"""Interleaved timing. Times on a shared machine swing; ratios within a round repeat."""

import itertools
import statistics
import time

ROUNDS = 41


def measure(cases, rounds=ROUNDS):
    """Run every case once a round; return each one's list of results."""
    results = {name: [] for name in cases}
    for _ in range(rounds):
        for name, case in cases.items():
            results[name].append(case())
    return results


def ratio(results, top, bottom):
    return statistics.median(a / b for a, b in zip(results[top], results[bottom], strict=True))


def report(label, value, *, at_most=None, at_least=None):
    verdict = ""
    if at_most is not None:
        verdict = f"at most {at_most:.2f}: {'met' if value <= at_most else 'MISSED'}"
    if at_least is not None:
        verdict = f"at least {at_least:.2f}: {'met' if value >= at_least else 'MISSED'}"
    print(f"  {label:<54}{value:8.2f}  {verdict}".rstrip(), flush=True)


def define(source, name="f", **namespace):
    exec(source, namespace)
    return namespace[name]


def loop(arguments=""):
    """Return run(f, count, on, off), which gives (ns a call, the last result).

    The hook goes on inside the loop's own frame, so only the calls meet it.
    """
    source = f"""
def run(f, count, on=int, off=int):
    calls = repeat(None, count)
    on()
    start = clock()
    for _ in calls:
        result = f({arguments})
    elapsed = clock() - start
    off()
    return elapsed / count, result
"""
    return define(source, "run", clock=time.thread_time_ns, repeat=itertools.repeat)
