# yaml-language-server: $schema=schema.json
extends: "3.13"
python: "3.14"

includes:
  internal/pycore_frame.h: the frame object
  internal/pycore_interpframe.h: the frame
  internal/pycore_stackref.h: the values in a frame's slots

exports:
  _PyTrash_thread_deposit_object: null
  _PyTrash_thread_destroy_chain: null

frame:
  fields:
    f_executable: {type: _PyStackRef}
    f_funcobj: {type: _PyStackRef}
    stacktop: null
    stackpointer: {type: "_PyStackRef *", role: stack_top}
    localsplus: {type: "_PyStackRef[1]"}
    visited: {type: uint8_t, role: zero}
    lltrace: {type: uint8_t, role: zero, optional: true} # debug builds

function:
  fields:
    func_annotate: {type: "PyObject *", role: share}

thread:
  fields:
    c_recursion_remaining: null

accessors:
  frame_is_entry: frame->owner == FRAME_OWNED_BY_INTERPRETER
  stack_top: frame->localsplus + depth
  ref_borrow: PyStackRef_AsPyObjectBorrow(ref)
  ref_steal: PyStackRef_FromPyObjectSteal(object)
  ref_empty: PyStackRef_NULL
  ref_close: PyStackRef_XCLOSE(ref)
  c_recursion_counter: null

strategies:
  jit: optional
  c_recursion: uncounted
