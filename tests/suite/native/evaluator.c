/* An eval-frame function of the tests' own, written as a user of the shims
 * would write one. */

#include "shimtest.h"

static _PyFrameEvalFunction next;
static PyObject *watched, *action;
static _Atomic long frames_seen;

/* For frames of the watched code, the action is a replacement, or a callable
 * that takes (fresh, locals) and returns None to go on, a replacement, or a
 * tuple with the call's result. */
static PyObject *
evaluate(PyThreadState *ts, struct _PyInterpreterFrame *frame, int throwflag)
{
    frames_seen++;
    if ((PyObject *)cpyshim_frame_code(frame) != watched || throwflag) {
        return next(ts, frame, throwflag);
    }
    cpyshim_frame_pin(frame);
    PyObject *answer = NULL;
    if (cpyshim_check_stack() == 0) {
        answer = PyCode_Check(action)
                 ? Py_NewRef(action)
                 : PyObject_CallFunction(action, "iN", cpyshim_frame_is_fresh(frame),
                                         cpyshim_frame_locals(frame, 0));
    }
    PyObject *result;
    if (answer == Py_None) {
        result = cpyshim_frame_proceed(ts, frame, next);
    }
    else if (answer == NULL || PyTuple_Check(answer)) {
        cpyshim_frame_discard(ts, frame);
        result = answer ? Py_NewRef(PyTuple_GET_ITEM(answer, 0)) : NULL;
    }
    else {
        result = cpyshim_eval_code(ts, frame, (PyCodeObject *)answer, NULL);
    }
    Py_XDECREF(answer);
    return result;
}

FUNCTION(install)
{
    PyObject *code, *what;
    if (!PyArg_ParseTuple(args, "OO", &code, &what)) {
        return NULL;
    }
    watched = Py_NewRef(code);
    action = Py_NewRef(what);
    next = _PyInterpreterState_GetEvalFrameFunc(PyInterpreterState_Get());
    _PyInterpreterState_SetEvalFrameFunc(PyInterpreterState_Get(), evaluate);
    Py_RETURN_NONE;
}

/* Puts back what install() found, or with a true argument the default. */
FUNCTION(uninstall)
{
    int carelessly = 0;
    if (!PyArg_ParseTuple(args, "|p", &carelessly)) {
        return NULL;
    }
    _PyInterpreterState_SetEvalFrameFunc(PyInterpreterState_Get(),
                                         carelessly ? _PyEval_EvalFrameDefault : next);
    Py_CLEAR(watched);
    Py_CLEAR(action);
    Py_RETURN_NONE;
}

static PyObject *
evaluator(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args))
{
    _PyFrameEvalFunction top = _PyInterpreterState_GetEvalFrameFunc(PyInterpreterState_Get());
    return PyUnicode_FromString(top == _PyEval_EvalFrameDefault ? "default"
                                : top == evaluate ? "test" : "hook");
}

static PyObject *
frame_count(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args))
{
    return PyLong_FromLong(frames_seen);
}

PyMethodDef evaluator_methods[] = {
    METHOD(install), METHOD(uninstall), METHOD(evaluator), METHOD(frame_count), {0},
};
