"""Runs one of CPython's test modules in one way, and writes the outcome as JSON."""

import functools
import importlib
import json
import os
import signal
import sys
import unittest
import weakref

import cpyshim
import floor


class ReplaceEverything:
    """A callback that replaces all code with a copy of itself."""

    def __init__(self):
        self.originals = []

    def __call__(self, frame):
        code = frame.f_code
        self.originals.append(weakref.ref(code))
        # replace() turns an invalid opcode into CACHE, which crashes with no hook too.
        return cpyshim.GuardedCode(code if code.co_code[0] == 0 else code.replace())

    def frames_replaced(self):
        """Count misses, and the hits of code that is still alive."""
        alive = filter(None, (ref() for ref in self.originals))
        hits = sum(entry.hits for code in alive for entry in cpyshim.cache_entries(code))
        return len(self.originals) + hits


class Result(unittest.TestResult):
    def stopTest(self, test):
        # A failed monitoring test keeps its tool and events, which would fail the rest.
        if hasattr(sys, "monitoring"):
            for tool in range(6):
                if sys.monitoring.get_tool(tool) is not None:
                    sys.monitoring.set_events(tool, 0)
                    sys.monitoring.free_tool_id(tool)
        super().stopTest(test)


def main(way, module, output):
    # A shell's background jobs ignore SIGINT, and a generator test sends it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    tests = unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module(module))
    result, callback = Result(), ReplaceEverything()

    cpyshim.force_shadow_frames(way == "shadow")
    floor.enable(way == "floor")
    # The tests of tracing would otherwise record the callback's own lines.
    mode = functools.partial(floor.untraced, callback)
    with cpyshim.eval_frame(mode if way in ("in place", "shadow") else None):
        tests.run(result)

    failed = {
        getattr(test, "test_case", test).id(): text
        for test, text in result.failures + result.errors
    }
    outcome = {"run": result.testsRun, "failed": failed, "replaced": callback.frames_replaced()}
    with open(output, "w") as file:
        json.dump(outcome, file)
    # test_code leaves a ctypes function in co_extra, which crashes at exit.
    os._exit(0)


main(*sys.argv[1:])
