#include "shimtest.h"

static int
exec_module(PyObject *module)
{
    PyMethodDef *tables[] = {frame_methods, evaluator_methods, memory_methods,
                             hook_methods, capture_methods};
    for (size_t i = 0; i < sizeof(tables) / sizeof(tables[0]); i++) {
        if (PyModule_AddFunctions(module, tables[i]) < 0) {
            return -1;
        }
    }
    if (PyModule_AddIntConstant(module, "HIDDEN", CPYSHIM_LOCALS_HIDDEN) < 0) {
        return -1;
    }
    return cpyshim_init();
}

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "shimtest",
    .m_slots = (PyModuleDef_Slot[]){
        {Py_mod_exec, exec_module},
#ifdef Py_GIL_DISABLED
        {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
        {0},
    },
};

PyMODINIT_FUNC
PyInit_shimtest(void)
{
    return PyModuleDef_Init(&definition);
}
