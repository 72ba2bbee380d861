"""Prints every benchmark's ratios for the running interpreter."""

import importlib.util
import sys

import bench_hook
import bench_traceback

with_torch = importlib.util.find_spec("torch") is not None
print(f"Python {sys.version}" + ("" if with_torch else "\n  (no PyTorch in this interpreter)"))
bench_hook.main(with_torch)
bench_traceback.main(with_torch)
