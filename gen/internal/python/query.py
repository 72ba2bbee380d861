"""Describes the running interpreter. Old Pythons must be able to answer too."""

import sys

if sys.path and not sys.path[0]:
    del sys.path[0]  # The working folder may hold a json.py of its own.

import json
import os
import platform
import sysconfig

config = sysconfig.get_config_var
paths = sysconfig.get_paths()
series = ".".join(map(str, sys.version_info[:2]))
base_prefix = getattr(sys, "base_prefix", sys.prefix)
implementation = platform.python_implementation()
if implementation == "CPython" and hasattr(sys, "implementation"):
    implementation = sys.implementation.name

description = {
    "Executable": sys.executable,
    "Implementation": implementation,
    "Version": platform.python_version(),
    "Target": series + ("t" if config("Py_GIL_DISABLED") else ""),
    "Debug": hasattr(sys, "gettotalrefcount"),
    "IncludeDirs": [paths["include"], paths["platinclude"]],
    # LIBDIR is out of date in an installation that was moved.
    "LibDirs": [d for d in (config("LIBDIR"), os.path.join(base_prefix, "lib")) if d],
    "LDVersion": str(config("LDVERSION") or series),
    "ExtSuffix": config("EXT_SUFFIX"),
}
sys.stdout.write("\ninterpreter: " + json.dumps(description) + "\n")
