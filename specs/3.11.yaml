# yaml-language-server: $schema=schema.json
format: 1
python: "3.11"

includes:
  internal/pycore_code.h: kinds of local variable
  internal/pycore_frame.h: the frame and the frame object

exports:
  _PyCode_SetExtra: attaches a cache to a code object
  _PyEval_RequestCodeExtraIndex: reserves a co_extra slot
  _PyThreadState_UncheckedGet: tells who holds the GIL
  _PyTrash_begin: Py_TRASHCAN_BEGIN calls it
  _PyTrash_cond: Py_TRASHCAN_BEGIN calls it
  _PyTrash_end: Py_TRASHCAN_END calls it

frame:
  fields:
    f_func: {type: "PyFunctionObject *", role: function}
    f_globals: {type: "PyObject *", role: globals}
    f_builtins: {type: "PyObject *", role: builtins}
    f_locals: {type: "PyObject *", role: locals}
    f_code: {type: "PyCodeObject *", role: code}
    frame_obj: {type: "PyFrameObject *", role: frame_object}
    previous: {type: "struct _PyInterpreterFrame *", role: previous}
    prev_instr: {type: "_Py_CODEUNIT *", role: position}
    stacktop: {type: int, role: stack_top}
    is_entry: {type: _Bool, role: zero}
    owner: {type: char, role: owner}
    localsplus: {type: "PyObject *[1]", role: slots}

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

thread:
  fields:
    interp: {type: "PyInterpreterState *"}
    id: {type: uint64_t}
    tracing: {type: int}
    cframe: {type: "_PyCFrame *"}
    exc_info: {type: "_PyErr_StackItem *"}
    datastack_chunk: {type: "_PyStackChunk *"}
    datastack_top: {type: "PyObject **"}
    datastack_limit: {type: "PyObject **"}

locals:
  kinds:
    cell: CO_FAST_CELL
    free: CO_FAST_FREE

opcodes:
  header: internal/pycore_opcode.h
  switch: NEED_OPCODE_TABLES
  definitions: [_PyOpcode_Caches, _PyOpcode_Deopt]

accessors:
  frame_size: code->co_nlocalsplus + code->co_stacksize + FRAME_SPECIALS_SIZE
  unstarted_lasti: -1
  frame_lasti: _PyInterpreterFrame_LASTI(frame)
  frame_is_incomplete: _PyFrame_IsIncomplete(frame)
  frame_is_entry: frame->is_entry
  stack_top: depth
  stack_depth: frame->stacktop
  ref_borrow: ref
  ref_steal: object
  ref_empty: "NULL"
  ref_close: Py_XDECREF(ref)
  current_frame: ts->cframe->current_frame
  # The "current" thread state is the GIL holder's, whichever thread asks.
  attached_thread: >-
    _PyThreadState_UncheckedGet() == PyGILState_GetThisThreadState()
    ? PyGILState_GetThisThreadState() : NULL
  extra_request: _PyEval_RequestCodeExtraIndex(release)
  extra_set: _PyCode_SetExtra(code, index, extra)
  # No header describes co_extra, so the runtime tests these two as it starts.
  extra_count: "*(Py_ssize_t *)table"
  extra_slots: (void **)table + 1

strategies:
  push: emulated
  clear_and_pop: emulated
  frame_disposal: caller
  generator_code: released
  jit: absent
  locals: snapshot
  opcode_tables: compiled
  c_recursion: uncounted
  activations: cframes
