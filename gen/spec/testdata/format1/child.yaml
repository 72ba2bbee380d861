extends: "3.11"
python: "3.12"

exports:
  _PyCode_SetExtra: null
  _PyEval_RequestCodeExtraIndex: null
  PyUnstable_Code_SetExtra: attaches a cache to a code object
  PyUnstable_Eval_RequestCodeExtraIndex: reserves a co_extra slot

frame:
  fields:
    f_func: null
    f_funcobj: {type: "PyObject *", role: function}
    is_entry: null
    return_offset: {type: uint16_t, role: zero}

function:
  fields:
    func_typeparams: {type: "PyObject *", role: share}

thread:
  fields:
    c_recursion_remaining: {type: int}

locals:
  kinds:
    hidden: CO_FAST_HIDDEN

opcodes:
  definitions: [_PyOpcode_Caches, _PyOpcode_Deopt, _PyOpcode_Jump]

accessors:
  frame_size: code->co_framesize
  frame_is_entry: frame->owner == FRAME_OWNED_BY_CSTACK
  attached_thread: _PyThreadState_UncheckedGet()
  c_recursion_counter: "&ts->c_recursion_remaining"
  extra_request: PyUnstable_Eval_RequestCodeExtraIndex(release)
  extra_set: PyUnstable_Code_SetExtra(code, index, extra)

strategies:
  frame_disposal: evaluator
  generator_code: kept
  c_recursion: refunded
  activations: entry_frames
