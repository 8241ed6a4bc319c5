/* Moves frames round their streams, and makes a block leave each stream as it found it. */
#include "generator/repair/repair_internal.h"

#include "program/frames.h"
#include "program/queues.h"

/* In place of a line number, it marks an access that is there only to be repaired. */
#define DECOY UINT32_MAX

void repair_stream(Repairer *repairer) {
    Step remedy = repairer->violation.remedy;
    const Program *program = repairer->program;
    /* Any stream of that end may make the call, and then events must join it to the others. */
    uint8_t other = repairer_choose_sibling(repairer, remedy.timeline);
    const Object *frame = &program->objects[remedy.target.object];
    if (random_one_in(&repairer->random, 4) && !queue_is_default(program, other) &&
        frame_side(program, other, frame) == frame_side(program, remedy.timeline, frame))
        remedy.timeline = other;
    repairer_add(repairer, repairer->violation.step, remedy);
}

static void add_decoy(Program *program, size_t *place, uint8_t timeline, uint32_t frame) {
    Step decoy = {action_find_check(program->timelines[timeline].api, KIND_IMAGE), timeline,
                  .source = region_whole(program, frame), .line = DECOY};
    program_insert_step(program, (*place)++, decoy);
}

/* Whatever state the stream is in, repairing these reads leaves it keeping its first frame, with
 * all the others back at the producer. */
static void add_decoys(Program *program, size_t *place, size_t index) {
    const FrameStream *stream = &program->streams[index];
    uint32_t frames[MAX_OBJECTS];
    size_t count = 0;
    for (uint32_t i = 0; i < program->object_count; i++)
        if (object_is_frame(&program->objects[i]) && program->objects[i].stream == index &&
            !program->objects[i].plane)
            frames[count++] = i;
    if (count < 2)
        return;
    add_decoy(program, place, stream->consumer, frames[1]);
    add_decoy(program, place, stream->producer, frames[0]);
    add_decoy(program, place, stream->consumer, frames[0]);
    for (size_t i = 1; i < count; i++)
        add_decoy(program, place, stream->producer, frames[i]);
}

void repair_stream_blocks(Program *program) {
    for (size_t i = 0; i < program->step_count; i++)
        for (size_t stream = 0;
             action_is_block_mark(program->steps[i].action) && stream < program->stream_count;
             stream++)
            add_decoys(program, &i, stream);
}

void repair_remove_decoys(Program *program) {
    for (size_t i = program->step_count; i-- > 0;)
        if (program->steps[i].line == DECOY)
            program_remove_step(program, i);
}
