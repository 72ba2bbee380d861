/* The floor: an eval-frame function that only calls the default evaluator. No
 * hook can cost less, or change less. */

#include <Python.h>

static PyObject *
evaluate(PyThreadState *ts, struct _PyInterpreterFrame *frame, int throwflag)
{
    return _PyEval_EvalFrameDefault(ts, frame, throwflag);
}

static PyObject *
enable(PyObject *Py_UNUSED(module), PyObject *on)
{
    _PyInterpreterState_SetEvalFrameFunc(PyInterpreterState_Get(),
                                         on == Py_True ? evaluate : _PyEval_EvalFrameDefault);
    Py_RETURN_NONE;
}

/* untraced(function, argument) hides a call from trace and profile functions. */
static PyObject *
untraced(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *function, *argument;
    if (!PyArg_ParseTuple(args, "OO", &function, &argument)) {
        return NULL;
    }
    PyThreadState_EnterTracing(PyThreadState_Get());
    PyObject *result = PyObject_CallOneArg(function, argument);
    PyThreadState_LeaveTracing(PyThreadState_Get());
    return result;
}

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "floor",
    .m_methods = (PyMethodDef[]){
        {"enable", enable, METH_O, NULL}, {"untraced", untraced, METH_VARARGS, NULL}, {0},
    },
    .m_slots = (PyModuleDef_Slot[]){
#ifdef Py_GIL_DISABLED
        {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
        {0},
    },
};

PyMODINIT_FUNC
PyInit_floor(void)
{
    return PyModuleDef_Init(&definition);
}
