/* Allocators that count, fail and capture. One thread at a time uses them. */

#include "shimtest.h"

/* --- Data-stack chunks -------------------------------------------------- */

/* The small-object allocator's arenas are at least this large. */
enum { ARENA_BYTES = 256 * 1024, MAX_CHUNKS = 4096 };

static PyObjectArenaAllocator real_arena;
static void *chunks[MAX_CHUNKS];
static int live_chunks, opened, foreign;
static bool refuse_chunks;

static void *
arena_alloc(void *Py_UNUSED(context), size_t size)
{
    if (size < ARENA_BYTES && refuse_chunks) {
        return NULL;
    }
    void *memory = real_arena.alloc(real_arena.ctx, size);
    if (size < ARENA_BYTES && live_chunks < MAX_CHUNKS) {
        chunks[live_chunks++] = memory;
        opened++;
    }
    return memory;
}

static void
arena_free(void *Py_UNUSED(context), void *memory, size_t size)
{
    if (size < ARENA_BYTES) {
        int i = live_chunks - 1;
        while (i >= 0 && chunks[i] != memory) {
            i--;
        }
        if (i < 0) {
            foreign++;
        }
        else {
            chunks[i] = chunks[--live_chunks];
        }
    }
    real_arena.free(real_arena.ctx, memory, size);
}

typedef struct {
    PyObject *func;
    PyThread_type_lock done;
    bool failed;
} thread_job;

static void
call_in_new_state(void *argument)
{
    thread_job *job = argument;
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *result = PyObject_CallNoArgs(job->func);
    job->failed = result == NULL;
    if (result == NULL) {
        PyErr_Print();
    }
    Py_XDECREF(result);
    PyGILState_Release(state);
    PyThread_release_lock(job->done);
}

/* Calls a function in a new thread state, whose data stack starts empty, and
 * returns (chunks opened, left open, freed though never allocated). */
FUNCTION(count_chunks)
{
    thread_job job;
    if (!PyArg_ParseTuple(args, "O", &job.func)) {
        return NULL;
    }
    live_chunks = opened = foreign = 0;
    PyObject_GetArenaAllocator(&real_arena);
    PyObject_SetArenaAllocator(&(PyObjectArenaAllocator){NULL, arena_alloc, arena_free});
    job.done = PyThread_allocate_lock();
    PyThread_acquire_lock(job.done, WAIT_LOCK);
    Py_BEGIN_ALLOW_THREADS
    PyThread_start_new_thread(call_in_new_state, &job);
    PyThread_acquire_lock(job.done, WAIT_LOCK);
    Py_END_ALLOW_THREADS
    PyThread_free_lock(job.done);
    PyObject_SetArenaAllocator(&real_arena);
    if (job.failed) {
        return PyErr_Format(PyExc_AssertionError, "%R raised", job.func);
    }
    return Py_BuildValue("iii", opened, live_chunks, foreign);
}

/* Under count_chunks(), calls func(*args) with no new chunk to be had. */
FUNCTION(call_without_chunks)
{
    PyObject *func, *arguments;
    if (!PyArg_ParseTuple(args, "OO!", &func, &PyTuple_Type, &arguments)) {
        return NULL;
    }
    refuse_chunks = true;
    PyObject *result = PyObject_Call(func, arguments, NULL);
    refuse_chunks = false;
    return result;
}

/* --- Python's allocators ------------------------------------------------ */

static const PyMemAllocatorDomain domains[] = {
    PYMEM_DOMAIN_RAW, PYMEM_DOMAIN_MEM, PYMEM_DOMAIN_OBJ,
};
static PyMemAllocatorEx real[3];
static long allocations, failing;
static void (*on_allocation)(void);

static bool
allow(void *context)
{
    if (on_allocation != NULL && context != &real[0]) {
        on_allocation();
    }
    return ++allocations != failing;
}

static void *
hook_malloc(void *context, size_t size)
{
    PyMemAllocatorEx *inner = context;
    return allow(context) ? inner->malloc(inner->ctx, size) : NULL;
}

static void *
hook_calloc(void *context, size_t count, size_t size)
{
    PyMemAllocatorEx *inner = context;
    return allow(context) ? inner->calloc(inner->ctx, count, size) : NULL;
}

static void *
hook_realloc(void *context, void *memory, size_t size)
{
    PyMemAllocatorEx *inner = context;
    return allow(context) ? inner->realloc(inner->ctx, memory, size) : NULL;
}

static void
hook_free(void *context, void *memory)
{
    PyMemAllocatorEx *inner = context;
    inner->free(inner->ctx, memory);
}

static void
start_hooks(long fail_at)
{
    allocations = 0;
    failing = fail_at;
    for (int i = 0; i < 3; i++) {
        PyMem_GetAllocator(domains[i], &real[i]);
        PyMem_SetAllocator(domains[i], &(PyMemAllocatorEx){
            &real[i], hook_malloc, hook_calloc, hook_realloc, hook_free});
    }
}

static void
stop_hooks(void)
{
    for (int i = 0; i < 3; i++) {
        PyMem_SetAllocator(domains[i], &real[i]);
    }
}

/* Calls func(*args) with its n-th allocation failing (none, for 0). Returns
 * (the result or the exception's type, the number of allocations). */
FUNCTION(call_failing)
{
    PyObject *func, *arguments;
    long n;
    if (!PyArg_ParseTuple(args, "lOO!", &n, &func, &PyTuple_Type, &arguments)) {
        return NULL;
    }
    start_hooks(n);
    PyObject *result = PyObject_Call(func, arguments, NULL);
    stop_hooks();
    if (result == NULL) {
        result = Py_NewRef(PyErr_Occurred());
        PyErr_Clear();
    }
    return Py_BuildValue("Nl", result, allocations);
}

static cpyshim_traceback *captured;

static void
capture_once(void)
{
    on_allocation = NULL;
    captured = cpyshim_capture(CPYSHIM_PYTHON | CPYSHIM_SCRIPT | CPYSHIM_NATIVE, 0, CPYSHIM_NO_LIMIT);
    cpyshim_traceback_release(cpyshim_capture(CPYSHIM_PYTHON, 0, CPYSHIM_NO_LIMIT));
}

/* Allocates once with an exception pending, and captures in the allocator.
 * Returns (the capture, the allocations, whether the exception survived). */
static PyObject *
capture_in_allocator(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args))
{
    PyErr_SetString(PyExc_ZeroDivisionError, "pending");
    on_allocation = capture_once;
    start_hooks(0);
    PyMem_Free(PyMem_Malloc(1));
    stop_hooks();
    int survived = PyErr_ExceptionMatches(PyExc_ZeroDivisionError);
    PyErr_Clear();
    return Py_BuildValue("Nli", cpyshim_traceback_wrap(captured), allocations, survived);
}

static void
capture_and_drop(void)
{
    cpyshim_traceback_release_later(cpyshim_capture(CPYSHIM_PYTHON, 0, CPYSHIM_NO_LIMIT));
}

/* Calls a function with a capture at each allocation, and returns how many. */
FUNCTION(profile_allocations)
{
    PyObject *func;
    if (!PyArg_ParseTuple(args, "O", &func)) {
        return NULL;
    }
    on_allocation = capture_and_drop;
    start_hooks(0);
    PyObject *result = PyObject_CallNoArgs(func);
    stop_hooks();
    on_allocation = NULL;
    cpyshim_traceback_drain();
    Py_XDECREF(result);
    return result ? PyLong_FromLong(allocations) : NULL;
}

PyMethodDef memory_methods[] = {
    METHOD(count_chunks), METHOD(call_without_chunks), METHOD(call_failing),
    METHOD(capture_in_allocator), METHOD(profile_allocations), {0},
};
