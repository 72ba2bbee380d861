// Embeds Python twice over, with two copies of the runtime.

#include "alpha.h"
#include "beta.h"

static const char script[] = R"(
import alpha, beta

def f(): return "original"
def under(module, replacement):
    answer = module.GuardedCode(replacement.__code__)
    with module.eval_frame(lambda frame: answer):
        return f()

results = under(alpha, lambda: "alpha"), under(beta, lambda: "beta"), f()
print(*results, len(alpha.cache_entries(f.__code__)), len(beta.cache_entries(f.__code__)))
alpha.set_eval_frame(alpha.RUN_ONLY)
beta.set_eval_frame(beta.RUN_ONLY)
kept = alpha.capture()
)";

int main(int, char **argv)
{
    for (int run = 0; run < 2; run++) {
        PyImport_AppendInittab("alpha", PyInit_alpha);
        PyImport_AppendInittab("beta", PyInit_beta);
        PyConfig config;
        PyConfig_InitPythonConfig(&config);
        PyConfig_SetBytesString(&config, &config.program_name, argv[1]);
        PyStatus status = Py_InitializeFromConfig(&config);
        PyConfig_Clear(&config);
        if (PyStatus_Exception(status)) {
            return 1;
        }
        PySys_WriteStdout("%s ", alpha_target());
        if (PyRun_SimpleString(script) < 0 || Py_FinalizeEx() < 0) {
            return 1;
        }
    }
}
