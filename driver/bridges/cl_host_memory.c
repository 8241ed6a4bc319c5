#include "driver/bridges/cl_host_memory.h"

#include "base/clock.h"
#include "driver/cl/state.h"
#include "driver/dispatch/script.h"
#include "driver/gl/state.h"

#include <sched.h>
#include <stdlib.h>

#define DESTRUCTION_SECONDS 0.5

/* A retired buffer is on its object's list and in a driver's callback, and whichever ends last
 * frees it. */
typedef struct Retired {
    struct Retired *next;
    GLuint name;
    atomic_uint holders;
} Retired;

static void let_go(Retired *retired) {
    if (--retired->holders == 0)
        free(retired);
}

static void CL_CALLBACK note_destruction(cl_mem buffer __attribute__((unused)), void *retired) {
    let_go(retired);
}

typedef struct {
    Retired *list;
    bool was_renewed;
} RetiredBuffers;

static RetiredBuffers *retired_of(const Lane *lane, uint32_t object) {
    return (RetiredBuffers *)lane->bridged[BRIDGE_CL_HOST] + object;
}

void cl_host_memory_begin(Lane *lane) {
    lane->bridged[BRIDGE_CL_HOST] =
        memory_zeroed(lane->program->object_count, sizeof(RetiredBuffers));
}

/* `name` is GL's buffer, or 0 if that is not to be deleted here. */
static void release(Lane *lane, uint32_t object, GLuint name) {
    Dispatch *dispatch = lane->dispatch;
    cl_mem buffer = lane->cl->objects[object];
    lane->cl->objects[object] = NULL;
    if (dispatch->script) {
        script_line(dispatch, "retire_buffer($n, $w, $n);", object, (Word)buffer, name);
        return;
    }
    Retired *retired = memory_zeroed(1, sizeof *retired);
    *retired = (Retired){retired_of(lane, object)->list, name, 2};
    retired_of(lane, object)->list = retired;
    dispatch_begin_clean_up(dispatch);
    if (call_clSetMemObjectDestructorCallback(dispatch, buffer, note_destruction, retired))
        retired->holders--;
    call_clReleaseMemObject(dispatch, buffer);
    dispatch_end_clean_up(dispatch);
}

/* A driver may delay a destruction for as long as it likes, so a driver that once is slow is not
 * waited for. */
static void await_destruction(const Dispatch *dispatch, const Retired *retired) {
    static bool prompt = true;
    for (double deadline = clock_now() + DESTRUCTION_SECONDS;
         prompt && !dispatch->failed && retired->holders > 1; sched_yield())
        prompt = clock_now() < deadline;
}

static void sweep(Lane *lane, uint32_t object, bool is_end) {
    Dispatch *dispatch = lane->dispatch;
    if (retired_of(lane, object)->was_renewed)
        gl_enter_home(lane, object);
    if (dispatch->script)
        script_line(dispatch, "delete_retired_buffers($n, $s);", object, is_end ? "true" : "false");
    for (Retired **link = &retired_of(lane, object)->list; *link;) {
        Retired *retired = *link;
        if (is_end)
            await_destruction(dispatch, retired);
        if (!is_end && retired->holders > 1) {
            link = &retired->next;
            continue;
        }
        if (retired->name)
            call_glDeleteBuffers(dispatch, 1, &retired->name);
        *link = retired->next;
        let_go(retired);
    }
}

void cl_host_memory_retire(Lane *lane, uint32_t object) {
    uint8_t home = lane->program->objects[object].home[API_GL];
    GLuint *name = gl_name_slot(lane, home, object);
    release(lane, object, *name);
    *name = 0;
    lane->hosted[object] = NULL;
    retired_of(lane, object)->was_renewed = true;
    if (!lane->dispatch->failed)
        sweep(lane, object, false);
}

void cl_host_memory_await(Lane *lane, uint32_t object) {
    if (lane->cl->objects[object])
        release(lane, object, 0);
    if (lane->bridged[BRIDGE_CL_HOST])
        sweep(lane, object, true);
}

void cl_host_memory_end(Lane *lane) {
    free(lane->bridged[BRIDGE_CL_HOST]);
    lane->bridged[BRIDGE_CL_HOST] = NULL;
}
