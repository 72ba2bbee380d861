# yaml-language-server: $schema=schema.json
extends: "3.12"
python: "3.13"

includes:
  internal/pycore_ceval.h: the exported clear-and-pop

exports:
  _PyThreadState_UncheckedGet: null
  _PyTrash_begin: null
  _PyTrash_cond: null
  _PyTrash_end: null
  PyThreadState_GetUnchecked: tells who holds the GIL
  _PyTrash_thread_deposit_object: Py_TRASHCAN_BEGIN calls it
  _PyTrash_thread_destroy_chain: Py_TRASHCAN_END calls it

frame:
  fields:
    f_code: null
    f_executable: {type: "PyObject *", role: code}
    prev_instr: null
    instr_ptr: {type: "_Py_CODEUNIT *", role: position}

thread:
  fields:
    cframe: null
    current_frame: {type: "struct _PyInterpreterFrame *"}

opcodes:
  header: internal/pycore_opcode_metadata.h
  switch: NEED_OPCODE_METADATA
  definitions:
    - _PyOpcode_Caches
    - _PyOpcode_Deopt
    - _PyOpcode_OpName
    - _PyOpcode_PseudoTargets
    - _PyOpcode_macro_expansion
    - _PyOpcode_num_popped
    - _PyOpcode_num_pushed
    - _PyOpcode_opcode_metadata

accessors:
  unstarted_lasti: 0
  stack_depth: null
  extra_locals: object->f_extra_locals
  current_frame: ts->current_frame
  attached_thread: PyThreadState_GetUnchecked()

strategies:
  clear_and_pop: exported
  locals: proxy
