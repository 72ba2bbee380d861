"""Runs the suite in a child process, so that a crash can be blamed on its test."""

import argparse
import faulthandler
import json
import os
import re
import signal
import subprocess
import sys
import unittest
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

SECONDS_PER_TEST = 120
LOADING = "loading the shims and the tests"
EXITING = "interpreter exit"


def each_test(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for item in suite:
        if isinstance(item, unittest.TestSuite):
            yield from each_test(item)
        else:
            yield item


def work(events: TextIO, pattern: str, first: int) -> None:
    """Run the chosen tests from the given index, with a line for each event."""

    def emit(event: str, name: str, detail: str = "") -> None:
        print(json.dumps([event, name, detail]), file=events, flush=True)

    faulthandler.enable()
    loader = unittest.TestLoader()
    found = loader.discover(str(Path(__file__).parent))
    if loader.errors:
        sys.exit(str(loader.errors[0]))
    chosen = [test for test in each_test(found) if re.search(pattern, test.id())]
    for test in chosen[first:]:
        emit("start", test.id())
        faulthandler.dump_traceback_later(SECONDS_PER_TEST, exit=True)
        result = unittest.TestResult()
        test.run(result)
        faulthandler.cancel_dump_traceback_later()
        if problems := result.errors + result.failures:
            emit("FAIL", test.id(), "".join(f"{t}\n{text}" for t, text in problems[:3]))
        elif result.skipped:
            emit("skip", test.id(), result.skipped[0][1])
        else:
            emit("ok", test.id())
    emit("start", EXITING)


def describe_exit(status: int) -> str:
    return signal.Signals(-status).name if status < 0 else f"exit status {status}"


def supervise(options: Any) -> int:
    counts: Counter[str] = Counter()
    finished = False
    while not finished:
        reading, writing = os.pipe()
        command = [sys.executable, __file__, f"--run={options.run}"]
        command += ["--worker", str(writing), str(counts.total())]
        current = LOADING
        with subprocess.Popen(command, pass_fds=[writing]) as worker:
            os.close(writing)
            with open(reading) as events:
                for event, name, detail in map(json.loads, events):
                    current = name
                    if event == "start":
                        continue
                    counts[event] += 1
                    if event != "ok" or options.verbose:
                        print(f"{event} {name}{detail and ': '}{detail}", flush=True)
                    if event == "FAIL" and options.failfast:
                        worker.kill()
                        break
        finished = current in (LOADING, EXITING) or options.failfast
        stopped = options.failfast and counts["FAIL"]
        if (worker.returncode != 0 or current != EXITING) and not stopped:
            print(f"CRASH {current}: {describe_exit(worker.returncode)}", flush=True)
            counts["FAIL"] += 1
    if not counts:
        print(f"no test matches {options.run!r}")
        return 2
    print(f"{counts['ok']} passed, {counts['FAIL']} failed, {counts['skip']} skipped")
    return 1 if counts["FAIL"] else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", default="")
    parser.add_argument("--failfast", action="store_true")
    parser.add_argument("--verbose", action="store_true")
    parser.add_argument("--worker", nargs=2, type=int, metavar=("FD", "FIRST"))
    options = parser.parse_args()
    try:
        re.compile(options.run)
    except re.error as error:
        parser.error(f"bad pattern {options.run!r}: {error}")
    if options.worker is None:
        return supervise(options)
    descriptor, first = options.worker
    os.set_inheritable(descriptor, False)
    with open(descriptor, "w") as events:
        work(events, options.run, first)
    return 0


if __name__ == "__main__":
    sys.exit(main())
