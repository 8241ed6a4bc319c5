/* GL's churn: views that are made again, orphans, and contexts that last for one step. */
#include "driver/dispatch/script.h"
#include "driver/gl/state.h"

static void bind_operands(Lane *lane, const Step *step) {
    if (step_has_source(step))
        gl_rebind(lane, step->timeline, step->source.object);
    if (step_has_target(step))
        gl_rebind(lane, step->timeline, step->target.object);
}

/* Moves the timeline to another context, with no wait on the host (GL-5, GL-8, GL-9). Errors are
 * kept by context, so the old one's is taken first. */
static void pass_to(Lane *lane, uint8_t timeline, GlContext *context) {
    Dispatch *dispatch = lane->dispatch;
    call_glMemoryBarrier(dispatch, GL_ALL_BARRIER_BITS);
    GLsync fence = call_glFenceSync(dispatch, GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    call_glFlush(dispatch);
    call_glGetError(dispatch);
    lane->gl->contexts[timeline] = context;
    /* Also after a failure, or this thread would keep a context that is to go. */
    dispatch_begin_clean_up(dispatch);
    gl_enter(lane, timeline);
    if (fence) {
        call_glWaitSync(dispatch, fence, 0, GL_TIMEOUT_IGNORED);
        call_glDeleteSync(dispatch, fence);
    }
    dispatch_end_clean_up(dispatch);
}

static void in_a_new_context(Lane *lane, const Operation *operation, StepFn *perform) {
    const Step *step = &operation->step;
    GlContext *original = lane->gl->contexts[step->timeline];
    GlContext temporary;
    gl_enter(lane, step->timeline);
    if (!gl_create_temporary_context(lane->dispatch, original, &temporary))
        return;
    pass_to(lane, step->timeline, &temporary);
    gl_set_defaults(lane->dispatch, &temporary);
    bind_operands(lane, step);
    perform(lane, operation);
    /* Mesa keeps a dead context's framebuffers, and a long campaign cannot spare their images. */
    gl_attach_texture(lane->dispatch, GL_READ_FRAMEBUFFER, 0);
    gl_attach_texture(lane->dispatch, GL_DRAW_FRAMEBUFFER, 0);
    pass_to(lane, step->timeline, original);
    gl_destroy_temporary_context(lane->dispatch, &temporary);
    bind_operands(lane, step);
}

/* A sibling outlasts the step that replaces its source's storage, and is then written. That must
 * not reach the new storage (LIFE-10). */
static void leave_an_orphan(Lane *lane, const Operation *operation, StepFn *perform) {
    /* An ordinary number in every format. */
    static const uint32_t marker[4] = {0x3c3c3c3c, 0x3c3c3c3c, 0x3c3c3c3c, 0x3c3c3c3c};
    Dispatch *dispatch = lane->dispatch;
    const Step *step = &operation->step;
    Region corner = step->target;
    corner.width = corner.height = 1;
    if (dispatch->script) {
        script_block(dispatch, marker, sizeof marker, "scrawl");
        script_line(dispatch, "memset($p, 0x3c, $w);", marker, sizeof marker);
    }
    gl_enter(lane, step->timeline);
    /* Making a sibling may discard texels that earlier steps are still to read (IMG-2). */
    call_glFinish(dispatch);
    GLuint orphan = gl_new_sibling(dispatch, gl_image_of(lane, corner.object));
    perform(lane, operation);
    gl_upload(dispatch, (GlImage){orphan, SHAPE_2D}, corner,
              gl_format(lane_object(lane, corner)->format), marker);
    dispatch_begin_clean_up(dispatch);
    gl_enter(lane, step->timeline);
    call_glDeleteTextures(dispatch, 1, &orphan);
    dispatch_end_clean_up(dispatch);
}

void gl_churn(Lane *lane, const Operation *operation, StepFn *perform) {
    if (operation->step.churn == CHURN_ORPHAN)
        leave_an_orphan(lane, operation, perform);
    else
        in_a_new_context(lane, operation, perform);
}

void gl_drop_view(Lane *lane, size_t view) {
    gl_enter_home(lane, lane->program->views[view].of.object);
    call_glDeleteTextures(lane->dispatch, 1, &lane->gl->views[view]);
    lane->gl->views[view] = 0;
}
