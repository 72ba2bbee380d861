/* Captured tracebacks, as a C host with an interpreter of its own uses them. */

#include "shimtest.h"

#include <pthread.h>

#define ALL_KINDS (CPYSHIM_PYTHON | CPYSHIM_SCRIPT | CPYSHIM_NATIVE)

/* --- A script interpreter whose functions are Python objects ------------- */

typedef struct script_frame {
    PyObject *function;  /* str() names it */
    int line;
    const void *stack;
    struct script_frame *caller;
} script_frame;

static _Thread_local script_frame *innermost;
static _Atomic long live_handles;

static void
gather(void *Py_UNUSED(data), cpyshim_gatherer *gatherer)
{
    for (script_frame *frame = innermost; frame != NULL; frame = frame->caller) {
        if (cpyshim_gather(gatherer, frame->function, frame->line, frame->stack) == 0) {
            Py_INCREF(frame->function);
            live_handles++;
        }
    }
}

static void
release(void *Py_UNUSED(data), void *Py_UNUSED(handle))
{
    live_handles--;
}

static int
symbolize(void *data, void *handle, int offset, cpyshim_symbol *symbol)
{
    symbol->line = offset;
    symbol->name = PyObject_Str(handle);
    symbol->filename = symbol->name ? PyUnicode_FromString(data) : NULL;
    return symbol->filename ? 0 : -1;
}

static int
traverse(void *Py_UNUSED(data), void *handle, visitproc visit, void *arg)
{
    return visit(handle, arg);
}

static void
clear(void *Py_UNUSED(data), void *handle)
{
    Py_DECREF((PyObject *)handle);
}

/* Not static, so that its native frame has a name. */
PyObject *
shimtest_run_script(PyObject *Py_UNUSED(module), PyObject *args)
{
    static bool registered;
    cpyshim_unwinder unwinder = {gather, release, symbolize, traverse, clear, "host.script"};
    script_frame frame = {.stack = __builtin_frame_address(0), .caller = innermost};
    PyObject *body;
    if (!PyArg_ParseTuple(args, "OiO", &frame.function, &frame.line, &body)
        || (!registered && cpyshim_register_unwinder(&unwinder) < 0))
    {
        return NULL;
    }
    registered = true;
    innermost = &frame;
    PyObject *result = PyObject_CallNoArgs(body);
    innermost = frame.caller;
    return result;
}

static PyObject *
script_handles(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args))
{
    return PyLong_FromLong(live_handles);
}

/* --- Buffers and tables ------------------------------------------------- */

/* Returns (a capture, the offset of each frame). */
FUNCTION(capture_into)
{
    cpyshim_raw_frame buffer[64];
    int capacity, skip;
    if (!PyArg_ParseTuple(args, "ii", &capacity, &skip)) {
        return NULL;
    }
    size_t count = cpyshim_capture_into(buffer, Py_MIN(capacity, 64), skip);
    PyObject *offsets = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; offsets != NULL && i < count; i++) {
        PyList_SET_ITEM(offsets, i, PyLong_FromLong(buffer[i].offset));
    }
    return Py_BuildValue("NN", cpyshim_traceback_wrap(cpyshim_traceback_adopt(buffer, count)), offsets);
}

/* Returns (distinct symbols, frames) for two captures. */
FUNCTION(table_size)
{
    PyObject *a, *b;
    if (!PyArg_ParseTuple(args, "OO", &a, &b)) {
        return NULL;
    }
    cpyshim_traceback *batch[] = {cpyshim_traceback_of(a), cpyshim_traceback_of(b)};
    cpyshim_symbol_table *table = batch[0] && batch[1] ? cpyshim_symbolize(batch, 2) : NULL;
    PyObject *size = table ? Py_BuildValue("ii", (int)table->symbol_count, (int)table->starts[2]) : NULL;
    cpyshim_symbol_table_free(table);
    return size;
}

/* --- Other threads, and the end of the interpreter ---------------------- */

static cpyshim_traceback *held;

static PyObject *
hold_capture(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args))
{
    held = cpyshim_capture(ALL_KINDS, 0, CPYSHIM_NO_LIMIT);
    Py_RETURN_NONE;
}

static void *
release_held(void *Py_UNUSED(argument))
{
    cpyshim_traceback_release(held);
    return NULL;
}

static void *
capture_everything(void *Py_UNUSED(argument))
{
    return cpyshim_capture(ALL_KINDS, 0, CPYSHIM_NO_LIMIT);
}

/* Waits for a thread that Python does not know, and keeps the GIL meanwhile. */
static void *
run_bare_thread(void *(*body)(void *))
{
    pthread_t thread;
    void *result = NULL;
    if (pthread_create(&thread, NULL, body, NULL) == 0) {
        pthread_join(thread, &result);
    }
    return result;
}

static PyObject *
release_in_bare_thread(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args))
{
    run_bare_thread(release_held);
    Py_RETURN_NONE;
}

static PyObject *
capture_in_bare_thread(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args))
{
    return cpyshim_traceback_wrap(run_bare_thread(capture_everything));
}

static PyObject *
capture_without_gil(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args))
{
    cpyshim_traceback *traceback;
    Py_BEGIN_ALLOW_THREADS
    traceback = cpyshim_capture(CPYSHIM_PYTHON, 0, CPYSHIM_NO_LIMIT);
    Py_END_ALLOW_THREADS
    return cpyshim_traceback_wrap(traceback);
}

static void
after_exit(void)
{
    bool symbolized = cpyshim_symbolize(&held, 1) != NULL;
    cpyshim_traceback_release(held);
    cpyshim_traceback *late = cpyshim_capture(CPYSHIM_PYTHON, 0, CPYSHIM_NO_LIMIT);
    printf("symbolized %d, handles %ld, late frames %zu\n", symbolized, (long)live_handles,
           cpyshim_traceback_size(late));
    cpyshim_traceback_release(late);
}

static PyObject *
release_after_exit(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args))
{
    return PyLong_FromLong(Py_AtExit(after_exit));
}

PyMethodDef capture_methods[] = {
    {"run_script", shimtest_run_script, METH_VARARGS, NULL},
    METHOD(script_handles), METHOD(capture_into), METHOD(table_size), METHOD(hold_capture),
    METHOD(release_in_bare_thread), METHOD(capture_in_bare_thread),
    METHOD(capture_without_gil), METHOD(release_after_exit), {0},
};
