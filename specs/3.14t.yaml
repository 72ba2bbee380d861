# yaml-language-server: $schema=schema.json
extends: "3.14"
python: "3.14t"

exports:
  PyCriticalSection_Begin: guards a function while it is copied
  PyCriticalSection_End: guards a function while it is copied
  PyDict_GetItemRef: reads a dict that other threads may change
  PyMutex_Lock: serialises installing the hook
  PyMutex_Unlock: serialises installing the hook
  _Py_DecRefShared: Py_DECREF calls it
  _Py_MergeZeroLocalRefcount: Py_DECREF calls it

frame:
  fields:
    # Frames start on the shared bytecode, and RESUME moves them to the
    # thread's own copy. The field that names that copy shifts between patch
    # releases, which rules out CPython's inline frame initialiser.
    tlbc_index: {type: int32_t, role: zero}
