#include "driver/cl/sharing.h"

#include "base/memory.h"

#include <stdlib.h>

ClContext *cl_context_of(Lane *lane, uint8_t timeline) {
    const Program *program = lane->program;
    uint8_t partner = program_gl_partner(program, timeline);
    size_t index = program->timelines[timeline].context;
    /* The partner has no context if the dispatcher has failed. */
    if (partner == NO_TIMELINE || !lane->gl->contexts[partner] ||
        lane->device->cl->refuses_gl[lane->platform][program->profile])
        return cl_context_at(lane->device, index);
    gl_enter(lane, partner);
    return cl_context_from_gl(lane->device, lane->gl->contexts[partner], index);
}

void cl_transfer(Lane *lane, const Operation *operation, ClTransfer *transfer) {
    const Step *step = &operation->step;
    const Operation *first = operation - operation->joined;
    LIST(cl_mem) parts = {0};
    for (const Operation *each = first; each <= operation; each++)
        for (cl_uint i = 0; i < cl_part_count(lane, each->step.target.object); i++)
            LIST_ADD(parts, cl_parts(lane, each->step.target.object)[i]);
    gl_enter_home(lane, step->target.object);
    ClCommand command = cl_command_begin(lane, operation);
    transfer(QUEUE(command), (cl_uint)parts.count, parts.items, WAIT_LIST(command));
    free(parts.items);
    for (const Operation *each = first; each <= operation; each++) {
        lane->cl->releasers[each->step.target.object] = command.timeline->queue;
        lane_hand_over(lane, each->step.target.object,
                       actions[step->action].verb == VERB_ACQUIRE ? API_CL : API_GL);
    }
    cl_command_end(&command);
    if (action_has(step->action, TRAIT_FLUSHES))
        call_clFlush(QUEUE(command));
}

void cl_drop_parts(Lane *lane, uint32_t object) {
    cl_mem *parts = cl_parts(lane, object);
    gl_enter_home(lane, object);
    for (cl_uint i = 0; i < cl_part_count(lane, object); i++) {
        if (parts[i])
            call_clReleaseMemObject(lane->dispatch, parts[i]);
        parts[i] = NULL;
    }
}

/* A command may not run once GL has replaced the storage (LIFE-5). The release follows them all. */
void cl_withdraw(Lane *lane, uint32_t object) {
    if (lane->cl->releasers[object])
        call_clFinish(lane->dispatch, lane->cl->releasers[object]);
    if (!lane->dispatch->failed)
        cl_drop_parts(lane, object);
}

void cl_unshare(Lane *lane, uint32_t object, ClTransfer *release) {
    const cl_mem *parts = cl_parts(lane, object);
    if (!*parts)
        return;
    gl_enter_home(lane, object);
    if (lane->owners[object] == API_CL) {
        release(lane->dispatch, cl_home(lane, object)->queue, cl_part_count(lane, object), parts,
                NO_WAIT_LIST);
        cl_drain(lane, lane->program->objects[object].home[API_CL]);
    }
    /* An event can hold on to its command's objects, which must go before GL's do (LIFE-6). */
    cl_release_events(lane);
    cl_drop_parts(lane, object);
}

void cl_wait_in_egl(Device *device, cl_event event, bool on_host) {
    Dispatch *dispatch = device->dispatch;
    EGLDisplay display = gl_display();
    const EGLAttrib attributes[] = {EGL_CL_EVENT_HANDLE, (EGLAttrib)event, EGL_NONE};
    EGLSync sync = call_eglCreateSync(dispatch, display, EGL_SYNC_CL_EVENT, attributes);
    if (!sync)
        return;
    gl_wait_for_egl_sync(dispatch, display, sync, on_host);
    /* A wait that has been issued outlives its sync (LIFE-2). */
    gl_drop_egl_sync(dispatch, display, sync);
}
