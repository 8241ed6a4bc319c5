#include "generator/ping_pong.h"

#include "base/memory.h"
#include "generator/edit/edit.h"
#include "oracle/legality/legality.h"

#include <math.h>
#include <string.h>

/* Odd, and with no byte zero, so that every round changes every element and channel. */
#define ADDEND "0x3b9d71e5"
/* A stream's frames are filled and checked, and all of that is held until the end. */
enum { MOST_STREAMED_BYTES = 128 << 20 };

/* One way to order a round. In these lines $G is the GL timeline, $X the importer, $F and $B two
 * syncs, $L the list of objects and $O each object in turn. */
typedef struct {
    Bridge bridge;
    Api importer;
    const char *to_importer, *take, *give, *to_exporter;
    const char *options; /* of an object */
    bool apart;          /* an importer in GL is in another share group */
    Profile profile;     /* that is tried first */
} HandOff;

#define FENCE(from, to, sync, how)                                                                 \
    from " signal " sync " via=" how "\n" from " flush\n" to " wait " sync "\n"
#define BETWEEN_CONTEXTS(how)                                                                      \
    FENCE("$G", "$X", "$F", how), "", "", "$X barrier all\n" FENCE("$X", "$G", "$B", how)
#define ACQUIRED "$X acquire $O\n", "$X release $O\n"
#define SEMAPHORE_OUT "$G signal $F via=semaphore list=$L\n$X wait $F\n"
#define SEMAPHORE_BACK(flush) "$X signal $B via=semaphore\n" flush "$G wait $B list=$L\n"

static const HandOff hand_offs[] = {
    {BRIDGE_CL_HOST, API_CL, "$G signal $F\n$G wait $F via=host-flush\n", ACQUIRED, "$X finish\n"},
    {BRIDGE_GL_GL, API_GL, BETWEEN_CONTEXTS("fence")},
    {BRIDGE_CUDA_GL, API_CUDA, "", ACQUIRED, ""},
    {BRIDGE_CL_GL, API_CL, "$G finish\n", ACQUIRED, "$X finish\n"},
    {BRIDGE_CUDA_EGL, API_CUDA, "$G finish\n", "", "", "$X finish\n", .profile = PROFILE_ES},
    {BRIDGE_CL_EGL, API_CL, "$G finish\n", ACQUIRED, "$X finish\n", .profile = PROFILE_ES},
    {BRIDGE_OPAQUE_FD, API_CUDA, SEMAPHORE_OUT, "", "", SEMAPHORE_BACK("")},
    {BRIDGE_OPAQUE_FD, API_CL, SEMAPHORE_OUT, ACQUIRED, SEMAPHORE_BACK("$X flush\n")},
    {BRIDGE_OPAQUE_FD, API_GL, BETWEEN_CONTEXTS("egl-fence"), "share=mapped", true},
    {BRIDGE_DMA_BUF, API_GL, BETWEEN_CONTEXTS("egl-fence"), .apart = true},
};

typedef struct {
    Text text;
    PingPong ping_pong;
    const HandOff *hand_off;
    uint32_t thread;
    uint32_t source, target; /* objects, which for buffers are one */
} Writer;

static uint32_t objects_in_a_pair(const Writer *writer) {
    return writer->ping_pong.images ? 2 : 1;
}

static void turn_to(Writer *writer, uint32_t index) {
    writer->source = (writer->thread * writer->ping_pong.width + index) * objects_in_a_pair(writer);
    writer->target = writer->source + objects_in_a_pair(writer) - 1;
}

static void write_symbol(Writer *writer, char symbol, uint32_t object) {
    Text *text = &writer->text;
    uint32_t count = writer->ping_pong.width * objects_in_a_pair(writer);
    Api importer = writer->hand_off->importer;
    if (symbol == 'G')
        text_format(text, "gl%u", writer->thread);
    else if (symbol == 'X')
        text_format(text, "%s%u", apis[importer].prefix,
                    writer->thread + (importer == API_GL ? writer->ping_pong.threads : 0));
    else if (symbol == 'F' || symbol == 'B')
        text_format(text, "%s%u", symbol == 'F' ? "out" : "back", writer->thread);
    else if (symbol == 'O')
        text_format(text, "o%u", object);
    for (uint32_t i = 0; symbol == 'L' && i < count; i++)
        text_format(text, "%so%u", i ? "," : "", writer->thread * count + i);
}

static void write_words(Writer *writer, const char *words, uint32_t object) {
    for (const char *next = words; *next; next++) {
        if (*next == '\n' && writer->thread)
            text_format(&writer->text, " thread=%u", writer->thread);
        if (*next == '$')
            write_symbol(writer, *++next, object);
        else
            text_append(&writer->text, next, 1);
    }
}

static void write_for_pair(Writer *writer, const char *lines) {
    for (uint32_t object = writer->source; object <= writer->target; object++)
        write_words(writer, lines, object);
}

/* A GPU changes between GL and CUDA once for all of these, if no other work lies among them. */
static void write_for_all(Writer *writer, const char *lines) {
    for (uint32_t i = writer->ping_pong.width; i-- > 0;) {
        turn_to(writer, i);
        write_for_pair(writer, lines);
    }
}

/* A buffer's halves stand for the two images of a pair. */
static void write_operands(Writer *writer, bool backwards) {
    uint32_t size = writer->ping_pong.size;
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t half = side ^ backwards;
        text_format(&writer->text, "%s o%u", side ? " ->" : "",
                    half ? writer->target : writer->source);
        if (!writer->ping_pong.images)
            text_format(&writer->text, "[%u:%u]", half * size, (half + 1) * size);
    }
}

/* Each side starts with the object that the other wrote last, where a lost wait shows best. */
static void write_round(Writer *writer) {
    const HandOff *hand_off = writer->hand_off;
    bool draws = writer->ping_pong.images && hand_off->importer == API_GL;
    for (uint32_t i = 0; i < writer->ping_pong.width; i++) {
        turn_to(writer, i);
        if (writer->ping_pong.images)
            write_for_pair(writer, "$G rebind $O\n");
        write_words(writer, "$G copy", 0);
        write_operands(writer, false);
        write_words(writer, "\n", 0);
    }
    write_words(writer, hand_off->to_importer, 0);
    write_for_all(writer, hand_off->take);
    for (uint32_t i = writer->ping_pong.width; i-- > 0;) {
        turn_to(writer, i);
        write_words(writer, "$X launch add", 0);
        write_operands(writer, true);
        write_words(writer, draws ? " k=" ADDEND " via=draw\n" : " k=" ADDEND "\n", 0);
    }
    write_for_all(writer, hand_off->give);
    write_words(writer, hand_off->to_exporter, 0);
}

static uint32_t side_of(PingPong ping_pong) {
    return (uint32_t)sqrt(ping_pong.size / 4.0);
}

static void declare(Writer *writer) {
    const HandOff *hand_off = writer->hand_off;
    Text *text = &writer->text;
    PingPong ping_pong = writer->ping_pong;
    uint32_t count = ping_pong.width * objects_in_a_pair(writer);
    write_words(writer, "timeline $G", 0);
    text_format(text, " group=%u\n", writer->thread);
    write_words(writer, "timeline $X", 0);
    text_format(text, " %s=%u\n", apis[hand_off->importer].context,
                writer->thread + (hand_off->apart ? ping_pong.threads : 0));
    for (uint32_t object = writer->thread * count; object < (writer->thread + 1) * count;
         object++) {
        if (ping_pong.images)
            text_format(text, "image o%u rgba8 2d %ux%u", object, side_of(ping_pong),
                        side_of(ping_pong));
        else
            text_format(text, "buffer o%u %u", object, 2 * ping_pong.size);
        text_format(text, " bridge=%s %s\n", bridges[ping_pong.bridge].name,
                    hand_off->options ? hand_off->options : "");
    }
}

static bool finish_writing(Text *text, const Capabilities *capabilities, Program *program) {
    text_add(text, "done\nend\n");
    bool parsed = legality_parse(text->bytes, text->size, program, &(Error){0});
    text_free(text);
    if (!parsed || capabilities_suffice(capabilities, program, NULL, NULL))
        return parsed;
    program_free(program);
    return false;
}

static void begin_writing(Text *text, Profile profile) {
    text_format(text, "fencepost %d\ncheck end\nprofile %s\n", PROGRAM_FORMAT,
                profile_names[profile]);
}

static bool build_with(PingPong ping_pong, const HandOff *hand_off, Profile profile,
                       const Capabilities *capabilities, Program *program) {
    Writer writer = {.ping_pong = ping_pong, .hand_off = hand_off};
    uint32_t most =
        strstr(hand_off->to_importer, "$L") ? MAX_LISTED : MAX_OBJECTS / ping_pong.threads;
    writer.ping_pong.width = MIN(ping_pong.width, most / objects_in_a_pair(&writer));
    begin_writing(&writer.text, profile);
    for (writer.thread = 0; writer.thread < ping_pong.threads; writer.thread++)
        declare(&writer);
    text_format(&writer.text, "repeat %u\n", ping_pong.rounds);
    for (writer.thread = 0; writer.thread < ping_pong.threads; writer.thread++)
        write_round(&writer);
    return finish_writing(&writer.text, capabilities, program);
}

static void pass_frame(Text *text, const char *frame) {
    static const char *const steps[] = {"cu0 fill", "cu0 release", "cu1 acquire", "cu1 check",
                                        "cu1 release"};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        text_format(text, "%s %s\n", steps[i], frame);
}

/* A stream goes one way only, and a frame comes back once a newer one has been consumed. */
static bool build_stream(PingPong ping_pong, const Capabilities *capabilities, Program *program) {
    Text text = {0};
    begin_writing(&text, PROFILE_CORE);
    text_format(&text, "stream s argb %ux%u fifo=2 from=cu0 to=cu1\nframe a s\nframe b s\n",
                side_of(ping_pong), side_of(ping_pong));
    pass_frame(&text, "a");
    text_format(
        &text, "repeat %u\n",
        MAX(MIN(ping_pong.rounds * ping_pong.width / 16, MOST_STREAMED_BYTES / 4 / ping_pong.size),
            1));
    pass_frame(&text, "b");
    text_add(&text, "cu0 acquire a\n");
    pass_frame(&text, "a");
    text_add(&text, "cu0 acquire b\n");
    return finish_writing(&text, capabilities, program);
}

bool ping_pong_build(PingPong ping_pong, const Capabilities *capabilities, Program *program) {
    ping_pong.threads = MAX(ping_pong.threads, 1);
    if (bridge_is(ping_pong.bridge, SHARING_FRAMES))
        return ping_pong.threads == 1 && build_stream(ping_pong, capabilities, program);
    for (int kind = 0; kind < 2; kind++, ping_pong.images = !ping_pong.images)
        for (const HandOff *hand_off = hand_offs; hand_off < hand_offs + COUNT_OF(hand_offs);
             hand_off++)
            for (unsigned i = 0; i < PROFILE_COUNT; i++)
                if (hand_off->bridge == ping_pong.bridge &&
                    build_with(ping_pong, hand_off, (hand_off->profile + i) % PROFILE_COUNT,
                               capabilities, program)) {
                    edit_join_transfers(program);
                    return true;
                }
    return false;
}
