/* Frames, locals and function copies, outside any hook. */

#include "shimtest.h"

FUNCTION(frame_locals)
{
    PyFrameObject *frame;
    int flags = 0;
    if (!PyArg_ParseTuple(args, "O!|i", &PyFrame_Type, &frame, &flags)) {
        return NULL;
    }
    return cpyshim_frame_locals(cpyshim_frame_of(frame), flags);
}

FUNCTION(merge_locals)
{
    PyFrameObject *frame;
    PyObject *mapping;
    int flags = 0;
    if (!PyArg_ParseTuple(args, "O!O|i", &PyFrame_Type, &frame, &mapping, &flags)
        || cpyshim_frame_merge_locals(cpyshim_frame_of(frame), mapping, flags) < 0)
    {
        return NULL;
    }
    return Py_NewRef(mapping);
}

/* An empty slot is shown as Ellipsis. */
static PyObject *
describe(struct _PyInterpreterFrame *frame)
{
    PyObject *slots = PyList_New(cpyshim_frame_slot_count(frame));
    for (int i = 0; slots != NULL && i < PyList_GET_SIZE(slots); i++) {
        PyObject *value = cpyshim_frame_get_slot(frame, i);
        PyList_SET_ITEM(slots, i, Py_NewRef(value ? value : Py_Ellipsis));
    }
    return Py_BuildValue(
        "{sNsNsOsOsOsO}", "slots", slots, "fresh", PyBool_FromLong(cpyshim_frame_is_fresh(frame)),
        "code", cpyshim_frame_code(frame), "function", cpyshim_frame_function(frame),
        "globals", cpyshim_frame_globals(frame), "builtins", cpyshim_frame_builtins(frame));
}

FUNCTION(describe_frame)
{
    PyFrameObject *frame;
    return PyArg_ParseTuple(args, "O!", &PyFrame_Type, &frame) ? describe(cpyshim_frame_of(frame))
                                                               : NULL;
}

FUNCTION(set_slot)
{
    PyFrameObject *frame;
    PyObject *value;
    int index;
    if (!PyArg_ParseTuple(args, "O!iO", &PyFrame_Type, &frame, &index, &value)
        || cpyshim_frame_set_slot(cpyshim_frame_of(frame), index, value) < 0)
    {
        return NULL;
    }
    Py_RETURN_NONE;
}

/* Takes (function, slot values[, namespace]). */
static struct _PyInterpreterFrame *
push(PyObject *args)
{
    PyObject *func, *values, *locals = NULL;
    if (!PyArg_ParseTuple(args, "OO!|O", &func, &PyTuple_Type, &values, &locals)) {
        return NULL;
    }
    struct _PyInterpreterFrame *frame = cpyshim_frame_push(PyThreadState_Get(), func, locals);
    for (int i = 0; frame != NULL && i < PyTuple_GET_SIZE(values); i++) {
        if (cpyshim_frame_set_slot(frame, i, PyTuple_GET_ITEM(values, i)) < 0) {
            cpyshim_frame_clear_and_pop(PyThreadState_Get(), frame);
            return NULL;
        }
    }
    return frame;
}

FUNCTION(push_and_run)
{
    struct _PyInterpreterFrame *frame = push(args);
    return frame ? cpyshim_frame_run(PyThreadState_Get(), frame, NULL) : NULL;
}

FUNCTION(push_and_pop)
{
    struct _PyInterpreterFrame *frame = push(args);
    if (frame == NULL) {
        return NULL;
    }
    PyObject *description = describe(frame);
    cpyshim_frame_clear_and_pop(PyThreadState_Get(), frame);
    return description;
}

FUNCTION(finish_generator)
{
    PyObject *generator;
    if (!PyArg_ParseTuple(args, "O!", &PyGen_Type, &generator)) {
        return NULL;
    }
    PyObject *object = PyObject_GetAttrString(generator, "gi_frame");
    if (object == NULL) {
        return NULL;
    }
    struct _PyInterpreterFrame *frame = cpyshim_frame_of((PyFrameObject *)object);
    Py_DECREF(object);
    cpyshim_frame_clear_and_pop(PyThreadState_Get(), frame);
    Py_RETURN_NONE;
}

static PyObject *
stack_top(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args))
{
    return PyLong_FromVoidPtr(PyThreadState_Get()->datastack_top);
}

FUNCTION(function_copy)
{
    PyObject *func, *code;
    return PyArg_ParseTuple(args, "OO", &func, &code)
           ? cpyshim_function_copy(func, (PyCodeObject *)code) : NULL;
}

FUNCTION(function_version)
{
    PyFunctionObject *func;
    return PyArg_ParseTuple(args, "O!", &PyFunction_Type, &func)
           ? PyLong_FromUnsignedLong(func->func_version) : NULL;
}

#if PY_VERSION_HEX >= 0x030C0000
static int functions_created;

static int
count_creation(PyFunction_WatchEvent event, PyFunctionObject *Py_UNUSED(func),
               PyObject *Py_UNUSED(value))
{
    functions_created += event == PyFunction_EVENT_CREATE;
    return 0;
}

/* Copies a function, and returns how many creations a watcher saw. */
FUNCTION(watch_copy)
{
    functions_created = 0;
    int watcher = PyFunction_AddWatcher(count_creation);
    PyObject *copy = watcher < 0 ? NULL : function_copy(NULL, args);
    if (copy == NULL || PyFunction_ClearWatcher(watcher) < 0) {
        return NULL;
    }
    Py_DECREF(copy);
    return PyLong_FromLong(functions_created);
}
#endif

PyMethodDef frame_methods[] = {
    METHOD(frame_locals), METHOD(merge_locals), METHOD(describe_frame), METHOD(set_slot),
    METHOD(push_and_run), METHOD(push_and_pop), METHOD(finish_generator), METHOD(stack_top),
    METHOD(function_copy), METHOD(function_version),
#if PY_VERSION_HEX >= 0x030C0000
    METHOD(watch_copy),
#endif
    {0},
};
