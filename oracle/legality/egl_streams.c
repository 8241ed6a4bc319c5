/* Follows frames round an EGLStream: presented, acquired, released and returned, each in order. The
 * stream itself orders a frame's present before its acquire, and its release before its return. */
#include "oracle/legality/checker_internal.h"

#include "base/memory.h"
#include "program/frames.h"

typedef struct {
    Checker *checker;
    const FrameStream *stream;
    StreamState *counts;
    uint32_t frame, ticket;
} FrameState;

static FrameState frame_state(Checker *checker) {
    uint32_t frame = frame_of(checker->program, checker->object);
    uint8_t stream = checker->program->objects[frame].stream;
    return (FrameState){checker, &checker->program->streams[stream], &checker->streams[stream],
                        frame, checker->objects[frame].ticket};
}

static bool is_with_consumer(const FrameState *state) {
    return state->ticket == state->counts->acquired && state->ticket > state->counts->released;
}

static bool is_full(const FrameState *state) {
    return state->counts->presented - state->counts->acquired >= MAX(state->stream->fifo, 1);
}

/* Fills in the step for the stream's frame with this ticket, if it has one. */
static bool move(const FrameState *state, Action action, uint32_t ticket, Step *step) {
    const Program *program = state->checker->program;
    for (uint32_t i = 0; i < program->object_count; i++) {
        const Object *object = &program->objects[i];
        if (object_is_frame(object) && !object->plane &&
            &program->streams[object->stream] == state->stream &&
            state->checker->objects[i].ticket == ticket) {
            *step = (Step){action,
                           action_has(action, TRAIT_PRODUCER) ? state->stream->producer
                                                              : state->stream->consumer,
                           .target = region_whole(program, i)};
            return true;
        }
    }
    return false;
}

/* The next step that moves the stream on, so that its newest frame gets nearer to returning. */
static bool advance(const FrameState *state, Step *step) {
    const StreamState *counts = state->counts;
    Api consumer = state->checker->program->timelines[state->stream->consumer].api;
    if (counts->released < counts->acquired)
        return move(state, action_find_via(consumer, VERB_RELEASE, "consumer"), counts->acquired,
                    step);
    if (counts->acquired < counts->presented)
        return move(state, action_find_via(consumer, VERB_ACQUIRE, "consumer"),
                    counts->acquired + 1, step);
    return move(state, CUDA_PRESENT_FRAME, 0, step) ||
           (counts->returned + 1 < counts->released &&
            move(state, CUDA_RETURN_FRAME, counts->returned + 1, step));
}

/* The next step on the frame's way round. False if it is the stream's only one, and so is stuck. */
static bool find_remedy(const FrameState *state, Step *step) {
    if (!state->ticket && !is_full(state)) {
        *step = (Step){CUDA_PRESENT_FRAME, state->stream->producer,
                       .target = region_whole(state->checker->program, state->frame)};
        return true;
    }
    if (state->ticket && state->ticket < state->counts->released)
        return move(state, CUDA_RETURN_FRAME, state->counts->returned + 1, step);
    return advance(state, step);
}

bool require_frame_held(Checker *checker) {
    FrameState state = frame_state(checker);
    bool produces = frame_side(checker->program, checker->step->timeline,
                               &checker->program->objects[state.frame]) == SIDE_PRODUCER;
    if (require_rule(checker, produces ? !state.ticket : is_with_consumer(&state),
                     produces ? RULE_STR_9 : RULE_STR_8, NEED_STEP,
                     checker->objects[state.frame].transfer,
                     produces ? "uses a frame that has been presented and not returned"
                              : "uses a frame that its consumer does not hold"))
        return true;
    if (!action_is_access(checker->step->action) ||
        !find_remedy(&state, &checker->violation->remedy))
        checker->violation->need = NEED_REMOVAL;
    return false;
}

static bool require_turn(const FrameState *state, bool holds, Rule rule, const char *why) {
    return require_rule(state->checker, holds, rule, NEED_REMOVAL,
                        state->checker->objects[state->frame].transfer, why);
}

static bool admit_transfer(const FrameState *state) {
    const StreamState *counts = state->counts;
    switch (state->checker->step->action) {
    case CUDA_PRESENT_FRAME:
        return require_frame_held(state->checker) &&
               require_turn(state, !is_full(state), RULE_STR_3,
                            "presents a frame to a stream that is full");
    case CUDA_RETURN_FRAME:
        return require_turn(
            state, state->ticket == counts->returned + 1 && state->ticket < counts->released,
            RULE_STR_10,
            "takes back a frame that is not the next to return, or that the stream still keeps");
    case CUDA_ACQUIRE_FRAME:
    case GL_ACQUIRE_FRAME:
        return require_turn(
            state, state->ticket == counts->acquired + 1 && counts->released == counts->acquired,
            RULE_STR_3,
            "acquires a frame that is not the next in its stream, or before releasing the last");
    default:
        return require_frame_held(state->checker);
    }
}

bool check_frame_transfer(Checker *checker) {
    const Step *step = checker->step;
    bool releases = actions[step->action].verb == VERB_RELEASE;
    checker->object = step->target.object;
    FrameState state = frame_state(checker);
    if (!admit_transfer(&state))
        return false;
    for (uint32_t plane = 0; plane < stream_planes(state.stream); plane++) {
        checker->object = state.frame + plane;
        if (releases && !require_all_ordered(checker, step->timeline))
            return false;
        pass_on(checker, object_origin(&checker->program->objects[state.frame]));
    }
    bool produces = action_has(step->action, TRAIT_PRODUCER);
    state.counts->presented += produces && releases;
    state.counts->acquired += !produces && !releases;
    state.counts->released += !produces && releases;
    state.counts->returned += produces && !releases;
    if (produces)
        checker->objects[state.frame].ticket = releases ? state.counts->presented : 0;
    return true;
}
