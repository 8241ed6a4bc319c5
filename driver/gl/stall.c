/* Holds a GL timeline back with a slow draw into a private texture. It binds none of the program's
 * objects, not even through a framebuffer, since that would count as a rebind (GL-9). */
#include "base/clock.h"
#include "base/memory.h"
#include "driver/dispatch/script.h"
#include "driver/gl/busy.h"
#include "driver/gl/state.h"
#include "kernels/sources.h"

enum {
    /* One tile of llvmpipe, so it takes one core. That ends a loop after 65,535 rounds, which at
     * this size is about the longest draw. A GPU shades all of it at once. */
    SIDE = 64,
    FEWEST_ROUNDS = 64,
    /* A limit that holds whatever the timing gave. A round takes a GPU some tens of cycles. */
    MOST_ROUNDS = 1 << 22,
    TIMINGS = 3,
    UNIFORM_KERNEL = 2,
};
/* The strictest watchdogs allow a submission half a second, and a program may put all its draws in
 * one. */
#define MAX_DRAW_SECONDS 0.05
#define MAX_PROGRAM_SECONDS 0.2
/* Well above the jitter of a round trip to the GPU. */
#define TIMED_SECONDS 0.002

static void draw(Dispatch *dispatch, const GlContext *context, uint32_t rounds) {
    call_glUseProgram(dispatch, context->slow_shader);
    if (dispatch->script)
        script_line(dispatch, "glUniform4ui($n, 0, $n, 0, 0);", UNIFORM_KERNEL, rounds);
    else
        call_glUniform4ui(dispatch, UNIFORM_KERNEL, 0, rounds, 0, 0);
    gl_attach_texture(dispatch, GL_DRAW_FRAMEBUFFER, context->slow_target);
    call_glViewport(dispatch, 0, 0, SIDE, SIDE);
    call_glDrawArrays(dispatch, GL_TRIANGLES, 0, 3);
}

/* The timing waits by reading the result, so that a wait which returns early cannot make draws
 * longer. */
static double time_draw(Dispatch *dispatch, const GlContext *context, uint32_t rounds) {
    uint8_t texel[4];
    double start = clock_now();
    draw(dispatch, context, rounds);
    gl_attach_texture(dispatch, GL_READ_FRAMEBUFFER, context->slow_target);
    call_glReadPixels(dispatch, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, texel);
    return clock_now() - start;
}

/* Other work on the machine only ever adds time. */
static double least_time(Dispatch *dispatch, const GlContext *context, uint32_t rounds) {
    double least = time_draw(dispatch, context, rounds);
    for (int i = 1; i < TIMINGS; i++) {
        double seconds = time_draw(dispatch, context, rounds);
        least = MIN(least, seconds);
    }
    return least;
}

static double measure_speed(Dispatch *dispatch, const GlContext *context) {
    double overhead = least_time(dispatch, context, 1);
    double seconds = 0;
    uint32_t rounds = FEWEST_ROUNDS / 2;
    while (seconds < TIMED_SECONDS && rounds < MOST_ROUNDS && !dispatch->failed) {
        rounds *= 2;
        seconds = least_time(dispatch, context, rounds) - overhead;
    }
    return dispatch->failed ? 0 : rounds / MAX(seconds, TIMED_SECONDS);
}

/* The context is current. */
static void equip(Device *device, GlContext *context) {
    Dispatch *dispatch = device->dispatch;
    if (dispatch->failed)
        return;
    if (!context->slow_target) {
        context->slow_target = gl_new_texture(dispatch);
        call_glTexStorage2D(dispatch, GL_TEXTURE_2D, 1, GL_RGBA8, SIDE, SIDE);
    }
    if (!context->slow_shader) {
        context->slow_shader =
            gl_build_draw_program(device, format_named("rgba8"), "", source_slow_frag);
        /* Drivers finish compiling at the first draw. */
        if (dispatch->script)
            script_line(dispatch, "measure_slow_draw($n);", context->slow_shader);
        else
            time_draw(dispatch, context, 1);
    }
    if (device->gl->slow_rounds_per_second == 0 && !dispatch->script)
        device->gl->slow_rounds_per_second = measure_speed(dispatch, context);
}

static uint32_t rounds_for(const Device *device, double seconds) {
    if (device->dispatch->script)
        return (uint32_t)script_narrow(device->dispatch, "rounds_for_microseconds($n)",
                                       (unsigned)(seconds * 1e6 + 0.5));
    return (uint32_t)MIN(seconds * device->gl->slow_rounds_per_second, (double)MOST_ROUNDS);
}

static double seconds_of(const Step *stall) {
    return MIN(stall->amount * 1e-6, MAX_DRAW_SECONDS);
}

static double share_within_limit(const Plan *plan) {
    double total = 0;
    for (size_t i = 0; i < plan->count; i++) {
        const Step *step = &plan->operations[i].step;
        if (step->action == GL_STALL_DRAW || step->action == GL_STALL_WAIT)
            total += seconds_of(step);
    }
    return total > MAX_PROGRAM_SECONDS ? MAX_PROGRAM_SECONDS / total : 1;
}

static GlContext *enter_helper(Lane *lane, uint8_t timeline) {
    return gl_enter_config(lane->device, lane->platform, lane->program->profile,
                           gl_context_options(lane), lane->program->timelines[timeline].context,
                           MAX_TIMELINES + lane_rank(lane, timeline));
}

void gl_prepare_stalls(Lane *lane, uint8_t timeline) {
    GlLane *gl = lane->gl;
    if (lane->plan->has_stalls && gl->slow_share == 0)
        gl->slow_share = share_within_limit(lane->plan);
    if (lane_stalls_by(lane, timeline, GL_STALL_DRAW))
        equip(lane->device, gl->contexts[timeline]);
    if (!lane_stalls_by(lane, timeline, GL_STALL_WAIT))
        return;
    gl->helpers[timeline] = enter_helper(lane, timeline);
    equip(lane->device, gl->helpers[timeline]);
    gl_enter(lane, timeline);
}

/* Deleting it also detaches it, in the current context. */
static void delete_target(Dispatch *dispatch, GlContext *context) {
    if (context->slow_target)
        call_glDeleteTextures(dispatch, 1, &context->slow_target);
    context->slow_target = 0;
}

void gl_end_stalls(Lane *lane, uint8_t timeline) {
    delete_target(lane->dispatch, lane->gl->contexts[timeline]);
    if (!lane->gl->helpers[timeline])
        return;
    enter_helper(lane, timeline);
    delete_target(lane->dispatch, lane->gl->helpers[timeline]);
    call_glFinish(lane->dispatch);
    gl_enter(lane, timeline);
}

static void draw_for(Lane *lane, const GlContext *context, const Step *stall) {
    draw(lane->dispatch, context,
         rounds_for(lane->device, seconds_of(stall) * lane->gl->slow_share));
}

void gl_stall_by_draw(Lane *lane, const Operation *operation) {
    gl_enter(lane, operation->step.timeline);
    draw_for(lane, lane->gl->contexts[operation->step.timeline], &operation->step);
}

void gl_stall_by_wait(Lane *lane, const Operation *operation) {
    Dispatch *dispatch = lane->dispatch;
    uint8_t timeline = operation->step.timeline;
    enter_helper(lane, timeline);
    draw_for(lane, lane->gl->helpers[timeline], &operation->step);
    GLsync fence = call_glFenceSync(dispatch, GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    call_glFlush(dispatch);
    gl_enter(lane, timeline);
    call_glWaitSync(dispatch, fence, 0, GL_TIMEOUT_IGNORED);
    /* Also after a failure, or the fence would leak, and this thread would keep the helper. */
    dispatch_begin_clean_up(dispatch);
    if (gl_current == lane->gl->helpers[timeline])
        gl_enter(lane, timeline);
    if (fence)
        call_glDeleteSync(dispatch, fence);
    dispatch_end_clean_up(dispatch);
}

bool gl_keep_busy(Device *device, double seconds) {
    GlContext *context = gl_current;
    if (!context)
        return false;
    equip(device, context);
    time_draw(device->dispatch, context, rounds_for(device, MIN(seconds, MAX_DRAW_SECONDS)));
    call_glGetError(device->dispatch);
    return !device->dispatch->failed;
}
