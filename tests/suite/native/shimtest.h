/* The test extension, which lets Python tests drive the C API. */

#include "cpyshim.h"

#include <stdbool.h>

#define FUNCTION(name) static PyObject *name(PyObject *Py_UNUSED(module), PyObject *args)
#define METHOD(name) {#name, name, METH_VARARGS, NULL}

extern PyMethodDef frame_methods[], evaluator_methods[], memory_methods[],
    hook_methods[], capture_methods[];
