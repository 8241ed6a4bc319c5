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
} Journey;

static Journey journey_of(Checker *checker) {
    uint32_t frame = frame_of(checker->program, checker->object);
    uint8_t stream = checker->program->objects[frame].stream;
    return (Journey){checker, &checker->program->streams[stream], &checker->streams[stream], frame,
                     checker->objects[frame].ticket};
}

static bool is_with_consumer(const Journey *journey) {
    return journey->ticket == journey->counts->acquired &&
           journey->ticket > journey->counts->released;
}

static bool is_full(const Journey *journey) {
    return journey->counts->presented - journey->counts->acquired >= MAX(journey->stream->fifo, 1);
}

/* Fills in the step for the stream's frame with this ticket, if it has one. */
static bool move(const Journey *journey, Action action, uint32_t ticket, Step *step) {
    const Program *program = journey->checker->program;
    for (uint32_t i = 0; i < program->object_count; i++) {
        const Object *object = &program->objects[i];
        if (object_is_frame(object) && !object->plane &&
            &program->streams[object->stream] == journey->stream &&
            journey->checker->objects[i].ticket == ticket) {
            *step = (Step){action,
                           action_has(action, TRAIT_PRODUCER) ? journey->stream->producer
                                                              : journey->stream->consumer,
                           .target = region_whole(program, i)};
            return true;
        }
    }
    return false;
}

/* The next step that moves the stream on, so that its newest frame gets nearer to returning. */
static bool advance(const Journey *journey, Step *step) {
    const StreamState *counts = journey->counts;
    Api consumer = journey->checker->program->timelines[journey->stream->consumer].api;
    if (counts->released < counts->acquired)
        return move(journey, action_find_via(consumer, VERB_RELEASE, "consumer"), counts->acquired,
                    step);
    if (counts->acquired < counts->presented)
        return move(journey, action_find_via(consumer, VERB_ACQUIRE, "consumer"),
                    counts->acquired + 1, step);
    return move(journey, CUDA_PRESENT_FRAME, 0, step) ||
           (counts->returned + 1 < counts->released &&
            move(journey, CUDA_RETURN_FRAME, counts->returned + 1, step));
}

/* The next step on the frame's way round. False if it is the stream's only one, and so is stuck. */
static bool find_remedy(const Journey *journey, Step *step) {
    if (!journey->ticket && !is_full(journey)) {
        *step = (Step){CUDA_PRESENT_FRAME, journey->stream->producer,
                       .target = region_whole(journey->checker->program, journey->frame)};
        return true;
    }
    if (journey->ticket && journey->ticket < journey->counts->released)
        return move(journey, CUDA_RETURN_FRAME, journey->counts->returned + 1, step);
    return advance(journey, step);
}

bool require_frame_held(Checker *checker) {
    Journey journey = journey_of(checker);
    bool produces = frame_side(checker->program, checker->step->timeline,
                               &checker->program->objects[journey.frame]) == SIDE_PRODUCER;
    if (require_rule(checker, produces ? !journey.ticket : is_with_consumer(&journey),
                     produces ? RULE_STR_9 : RULE_STR_8, NEED_STEP,
                     checker->objects[journey.frame].transfer,
                     produces ? "uses a frame that has been presented and not returned"
                              : "uses a frame that its consumer does not hold"))
        return true;
    if (!action_is_access(checker->step->action) ||
        !find_remedy(&journey, &checker->violation->remedy))
        checker->violation->need = NEED_REMOVAL;
    return false;
}

static bool require_turn(const Journey *journey, bool holds, Rule rule, const char *why) {
    return require_rule(journey->checker, holds, rule, NEED_REMOVAL,
                        journey->checker->objects[journey->frame].transfer, why);
}

static bool admit_transfer(const Journey *journey) {
    const StreamState *counts = journey->counts;
    switch (journey->checker->step->action) {
    case CUDA_PRESENT_FRAME:
        return require_frame_held(journey->checker) &&
               require_turn(journey, !is_full(journey), RULE_STR_3,
                            "presents a frame to a stream that is full");
    case CUDA_RETURN_FRAME:
        return require_turn(
            journey, journey->ticket == counts->returned + 1 && journey->ticket < counts->released,
            RULE_STR_10,
            "takes back a frame that is not the next to return, or that the stream still keeps");
    case CUDA_ACQUIRE_FRAME:
    case GL_ACQUIRE_FRAME:
        return require_turn(
            journey,
            journey->ticket == counts->acquired + 1 && counts->released == counts->acquired,
            RULE_STR_3,
            "acquires a frame that is not the next in its stream, or before releasing the last");
    default:
        return require_frame_held(journey->checker);
    }
}

bool check_frame_transfer(Checker *checker) {
    const Step *step = checker->step;
    bool releases = actions[step->action].verb == VERB_RELEASE;
    checker->object = step->target.object;
    Journey journey = journey_of(checker);
    if (!admit_transfer(&journey))
        return false;
    for (uint32_t plane = 0; plane < stream_planes(journey.stream); plane++) {
        checker->object = journey.frame + plane;
        if (releases && !require_conflicts_ordered(checker, step->timeline, true, true))
            return false;
        pass_on(checker, object_origin(&checker->program->objects[journey.frame]));
    }
    bool produces = action_has(step->action, TRAIT_PRODUCER);
    journey.counts->presented += produces && releases;
    journey.counts->acquired += !produces && !releases;
    journey.counts->released += !produces && releases;
    journey.counts->returned += produces && !releases;
    if (produces)
        checker->objects[journey.frame].ticket = releases ? journey.counts->presented : 0;
    return true;
}
