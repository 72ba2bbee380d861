"""Runs CPython's own tests with every frame replaced, and compares with the floor."""

import fnmatch
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from expected import EXPECTED

MODULES = """
    generators coroutines asyncgen frame scope super exceptions except_star traceback
    sys_settrace sys_setprofile monitoring listcomps type_params funcattrs inspect contextlib gc
    weakref class descr dataclasses functools patma with yield_from raise call keywordonlyarg
    positional_only_arg extcall json genexps code dis opcache
"""
WAYS = ("no hook", "floor", "in place", "shadow")
FEWEST_REPLACED = 1_000_000


def run(way, module):
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "outcome.json")
        done = subprocess.run(
            [
                sys.executable,
                Path(__file__).resolve().with_name("run_module.py"),
                way,
                module,
                output,
            ],
            cwd=folder,
            capture_output=True,
            errors="replace",
            timeout=900,
            check=False,
        )
        if done.returncode != 0:
            sys.exit(
                f"CRASH {module} ({way}): exit status {done.returncode}\n{done.stderr[-4000:]}"
            )
        return json.loads(output.read_text())


def main():
    names = [f"test.test_{name}" for name in MODULES.split()]
    modules = [name for name in names if importlib.util.find_spec(name)]
    print(f"Python {sys.version.split()[0]} ({sys.executable})")
    if absent := sorted(set(names) - set(modules)):
        print("  not in this Python:", *absent)

    problems, excused = [], set()
    for way in WAYS:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            outcomes = list(pool.map(partial(run, way), modules))
        failed = {name: text for outcome in outcomes for name, text in outcome["failed"].items()}
        tests, replaced = (sum(outcome[key] for outcome in outcomes) for key in ("run", "replaced"))
        line = f"  {way:<9} {tests} tests, {len(failed)} failed"
        if way in ("no hook", "floor"):
            excused |= failed.keys()
        else:
            beyond = sorted(failed.keys() - excused)
            line += f" ({len(beyond)} beyond the floor's), {replaced:,} frames replaced"
            if replaced < FEWEST_REPLACED:
                problems.append(f"{way}: only {replaced} frames were replaced")
            problems += [
                f"FAIL {name} ({way})\n{failed[name]}"
                for name in beyond
                if not any(fnmatch.fnmatchcase(name, "test.test_" + p) for p in EXPECTED)
            ]
        print(line, flush=True)
    return "\n".join(problems) or 0


if __name__ == "__main__":
    sys.exit(main())
