format: 1
python: "3.14t"
includes:
  internal/pycore_code.h: "kinds of local variable"
  internal/pycore_frame.h: "the frame object"
  internal/pycore_ceval.h: "the exported clear-and-pop"
  internal/pycore_interpframe.h: "the frame"
  internal/pycore_stackref.h: "the values in a frame's slots"
exports:
  PyUnstable_Code_SetExtra: "attaches a cache to a code object"
  PyUnstable_Eval_RequestCodeExtraIndex: "reserves a co_extra slot"
  PyThreadState_GetUnchecked: "tells who holds the GIL"
  PyCriticalSection_Begin: "guards a function while it is copied"
  PyCriticalSection_End: "guards a function while it is copied"
  PyDict_GetItemRef: "reads a dict that other threads may change"
  PyMutex_Lock: "serialises installing the hook"
  PyMutex_Unlock: "serialises installing the hook"
  _Py_DecRefShared: "Py_DECREF calls it"
  _Py_MergeZeroLocalRefcount: "Py_DECREF calls it"
frame:
  fields:
    f_globals: {type: "PyObject *", role: globals}
    f_builtins: {type: "PyObject *", role: builtins}
    f_locals: {type: "PyObject *", role: locals}
    frame_obj: {type: "PyFrameObject *", role: frame_object}
    previous: {type: "struct _PyInterpreterFrame *", role: previous}
    owner: {type: char, role: owner}
    localsplus: {type: "_PyStackRef [1]", role: slots}
    f_funcobj: {type: _PyStackRef, role: function}
    return_offset: {type: uint16_t, role: zero}
    f_executable: {type: _PyStackRef, role: code}
    instr_ptr: {type: "_Py_CODEUNIT *", role: position}
    stackpointer: {type: "_PyStackRef *", role: stack_top}
    visited: {type: uint8_t, role: zero}
    lltrace: {type: uint8_t, role: zero, optional: true}
    tlbc_index: {type: int32_t, role: zero}
function:
  fields:
    ob_base: {type: PyObject, role: fresh}
    func_globals: {type: "PyObject *", role: globals}
    func_builtins: {type: "PyObject *", role: share}
    func_name: {type: "PyObject *", role: share}
    func_qualname: {type: "PyObject *", role: share}
    func_code: {type: "PyObject *", role: code}
    func_defaults: {type: "PyObject *", role: share}
    func_kwdefaults: {type: "PyObject *", role: share}
    func_closure: {type: "PyObject *", role: closure}
    func_doc: {type: "PyObject *", role: share}
    func_dict: {type: "PyObject *", role: copy}
    func_weakreflist: {type: "PyObject *", role: fresh}
    func_module: {type: "PyObject *", role: share}
    func_annotations: {type: "PyObject *", role: share}
    vectorcall: {type: vectorcallfunc, role: fresh}
    func_version: {type: uint32_t, role: version}
    func_typeparams: {type: "PyObject *", role: share}
    func_annotate: {type: "PyObject *", role: share}
thread:
  fields:
    interp: {type: "PyInterpreterState *"}
    id: {type: uint64_t}
    tracing: {type: int}
    exc_info: {type: "_PyErr_StackItem *"}
    datastack_chunk: {type: "_PyStackChunk *"}
    datastack_top: {type: "PyObject **"}
    datastack_limit: {type: "PyObject **"}
    current_frame: {type: "struct _PyInterpreterFrame *"}
locals:
  kinds:
    cell: CO_FAST_CELL
    free: CO_FAST_FREE
    hidden: CO_FAST_HIDDEN
opcodes:
  header: internal/pycore_opcode_metadata.h
  switch: NEED_OPCODE_METADATA
  definitions: [_PyOpcode_Caches, _PyOpcode_Deopt, _PyOpcode_OpName, _PyOpcode_PseudoTargets, _PyOpcode_macro_expansion, _PyOpcode_num_popped, _PyOpcode_num_pushed, _PyOpcode_opcode_metadata]
accessors:
  frame_size: "code->co_framesize"
  unstarted_lasti: 0
  frame_lasti: "_PyInterpreterFrame_LASTI(frame)"
  frame_is_incomplete: "_PyFrame_IsIncomplete(frame)"
  frame_is_entry: "frame->owner == FRAME_OWNED_BY_INTERPRETER"
  stack_top: "frame->localsplus + depth"
  ref_borrow: "PyStackRef_AsPyObjectBorrow(ref)"
  ref_steal: "PyStackRef_FromPyObjectSteal(object)"
  ref_empty: PyStackRef_NULL
  ref_close: "PyStackRef_XCLOSE(ref)"
  current_frame: "ts->current_frame"
  attached_thread: "PyThreadState_GetUnchecked()"
  extra_request: "PyUnstable_Eval_RequestCodeExtraIndex(release)"
  extra_set: "PyUnstable_Code_SetExtra(code, index, extra)"
  extra_count: "*(Py_ssize_t *)table"
  extra_slots: "(void **)table + 1"
  extra_locals: "object->f_extra_locals"
strategies:
  push: emulated
  clear_and_pop: exported
  frame_disposal: evaluator
  generator_code: kept
  jit: optional
  locals: proxy
  opcode_tables: compiled
  c_recursion: uncounted
  activations: entry_frames
