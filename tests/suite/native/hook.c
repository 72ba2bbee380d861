/* The hook, as a C program uses it. */

#include "shimtest.h"

static int
is_even(PyObject *value, void *Py_UNUSED(data))
{
    long number = PyLong_AsLong(value);
    return number == -1 && PyErr_Occurred() ? -1 : number % 2 == 0;
}

static void
release_object(void *data)
{
    Py_DECREF((PyObject *)data);
}

/* Replaces data[0] with data[1] while `a` is an even int. */
static PyObject *
replace_if_even(struct _PyInterpreterFrame *frame, PyObject *Py_UNUSED(view), void *data)
{
    if ((PyObject *)cpyshim_frame_code(frame) != PyTuple_GET_ITEM(data, 0)) {
        return cpyshim_policy_object(CPYSHIM_SKIP);
    }
    int even = is_even(cpyshim_frame_get_slot(frame, 0), NULL);
    if (even <= 0) {
        return even < 0 ? NULL : Py_NewRef(Py_None);
    }
    PyObject *guards = Py_BuildValue(
        "NN", cpyshim_guard_type_is("a", (PyObject *)&PyLong_Type),
        cpyshim_guard_new("a", "a is even", is_even, Py_NewRef(PyTuple_GET_ITEM(data, 2)),
                          release_object));
    PyObject *answer = guards ? cpyshim_guarded_code((PyCodeObject *)PyTuple_GET_ITEM(data, 1), guards)
                              : NULL;
    Py_XDECREF(guards);
    return answer;
}

/* Takes (original, replacement, an object for the callback and guards to own). */
FUNCTION(c_callback)
{
    return cpyshim_callback_new(replace_if_even, Py_NewRef(args), release_object);
}

FUNCTION(describe_entry)
{
    PyObject *entry;
    cpyshim_entry_info info;
    if (!PyArg_ParseTuple(args, "O", &entry) || cpyshim_entry_describe(entry, &info) < 0) {
        return NULL;
    }
    return Py_BuildValue("Oiini", info.code, info.frame_number, info.compile_number,
                         (Py_ssize_t)info.hits, info.valid);
}

#if PY_VERSION_HEX < 0x030C0000
#  define PyUnstable_Eval_RequestCodeExtraIndex _PyEval_RequestCodeExtraIndex
#  define PyUnstable_Code_SetExtra _PyCode_SetExtra
#endif

static void
release_extra(void *extra)
{
    Py_XDECREF((PyObject *)extra);
}

/* Stores an object in co_extra, at a higher index than the hook's. */
FUNCTION(set_other_extra)
{
    static Py_ssize_t index = -1;
    PyObject *code, *value;
    if (!PyArg_ParseTuple(args, "O!O", &PyCode_Type, &code, &value)) {
        return NULL;
    }
    if (index < 0) {
        index = PyUnstable_Eval_RequestCodeExtraIndex(release_extra);
    }
    return PyUnstable_Code_SetExtra(code, index, Py_NewRef(value)) < 0 ? NULL : Py_NewRef(Py_None);
}

/* Runs source in a subinterpreter, which prints any exception. */
FUNCTION(run_in_subinterpreter)
{
    const char *source;
    if (!PyArg_ParseTuple(args, "s", &source)) {
        return NULL;
    }
    PyThreadState *outer = PyThreadState_Swap(NULL);
    PyThreadState *inner = Py_NewInterpreter();
    int status = PyRun_SimpleString(source);
    Py_EndInterpreter(inner);
    PyThreadState_Swap(outer);
    return PyLong_FromLong(status);
}

PyMethodDef hook_methods[] = {
    METHOD(c_callback), METHOD(describe_entry), METHOD(set_other_extra),
    METHOD(run_in_subinterpreter), {0},
};
