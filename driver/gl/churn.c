/* GL's churn: views that are made again, and a step in a context that lasts only for it. */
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
    Door *door = lane->door;
    door_glMemoryBarrier(door, GL_ALL_BARRIER_BITS);
    GLsync fence = door_glFenceSync(door, GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    door_glFlush(door);
    door_glGetError(door);
    lane->gl->contexts[timeline] = context;
    /* Also after a failure, or this thread would keep a context that is to go. */
    door_begin_clean_up(door);
    gl_enter(lane, timeline);
    if (fence) {
        door_glWaitSync(door, fence, 0, GL_TIMEOUT_IGNORED);
        door_glDeleteSync(door, fence);
    }
    door_end_clean_up(door);
}

void gl_churn(Lane *lane, const Operation *operation, Performer *perform) {
    const Step *step = &operation->step;
    GlContext *lasting = lane->gl->contexts[step->timeline];
    GlContext brief;
    gl_enter(lane, step->timeline);
    if (!gl_create_twin(lane->door, lasting, &brief))
        return;
    pass_to(lane, step->timeline, &brief);
    gl_set_defaults(lane->door, brief.profile);
    bind_operands(lane, step);
    perform(lane, operation);
    /* Mesa keeps a dead context's framebuffers, and a long campaign cannot spare their images. */
    gl_attach_texture(lane->door, GL_READ_FRAMEBUFFER, 0);
    gl_attach_texture(lane->door, GL_DRAW_FRAMEBUFFER, 0);
    pass_to(lane, step->timeline, lasting);
    gl_destroy_twin(lane->door, &brief);
    bind_operands(lane, step);
}

void gl_drop_view(Lane *lane, size_t view) {
    gl_enter_home(lane, lane->program->views[view].of.object);
    door_glDeleteTextures(lane->door, 1, &lane->gl->views[view]);
    lane->gl->views[view] = 0;
}
