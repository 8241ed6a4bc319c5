#include "triage/report/page/timelines.h"

#include "base/memory.h"
#include "oracle/plan.h"
#include "program/print.h"
#include "triage/report/markup.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_ROWS = 36, MAX_EDGES = 4096, MAX_LABEL = 48 };
/* In pixels. Edges run down the gutters between the columns, in one of several tracks. */
enum { HEAD = 46, ROW = 44, FOLD = 26, BOX = 36, MARGIN = 34, GUTTER = 36, TRACKS = 4, PAD = 8 };
#define LETTER_WIDTH 6.7

typedef enum { EDGE_SIGNAL, EDGE_ORDER } EdgeKind;

typedef struct {
    uint32_t from, to; /* steps */
    EdgeKind kind;
} Edge;

typedef struct {
    Text *page;
    const Program *program;
    Marks marks;
    LIST(Edge) edges;
    bool *shown; /* by step */
    int *tops;
    size_t rows;
    int lefts[MAX_TIMELINES], widths[MAX_TIMELINES]; /* a width of 0 if it has no column */
    int width, height;
} Drawing;

static bool is_marked(Marks marks, size_t step) {
    return step + 1 == marks.failing || step + 1 == marks.other || step + 1 == marks.wait;
}

static void add_edge(Drawing *drawing, uint32_t from, uint32_t to, EdgeKind kind) {
    bool matters = is_marked(drawing->marks, from) || is_marked(drawing->marks, to);
    if (from == NO_STEP || from == to || drawing->edges.count >= (size_t)MAX_EDGES * (1 + matters))
        return;
    for (size_t i = 0; i < drawing->edges.count; i++)
        if (drawing->edges.items[i].from == from && drawing->edges.items[i].to == to)
            return;
    LIST_ADD(drawing->edges, (Edge){from, to, kind});
}

/* Two steps of one timeline need no edge to show their order. */
static void add_order(Drawing *drawing, uint32_t from, uint32_t to) {
    const Step *steps = drawing->program->steps;
    if (from != NO_STEP && steps[from].timeline != steps[to].timeline)
        add_edge(drawing, from, to, EDGE_ORDER);
}

static bool orders_by_itself(const Step *step) {
    return action_has(step->action, TRAIT_IMPLICIT) ||
           (action_transfers_ownership(step->action) &&
            action_is_for(step->action, SHARING_FRAMES));
}

static void find_edges(Drawing *drawing) {
    const Program *program = drawing->program;
    uint32_t signals[MAX_SYNCS];
    uint32_t last_uses[MAX_OBJECTS];
    memset(signals, 0xff, sizeof signals);
    memset(last_uses, 0xff, sizeof last_uses);
    Plan plan;
    plan_build(&plan, program, CHECK_END);
    for (size_t i = 0; i < plan.count; i++) {
        const Operation *operation = &plan.operations[i];
        const Step *step = &operation->step;
        if (actions[step->action].verb == VERB_SIGNAL)
            signals[step->sync] = operation->index;
        if (actions[step->action].verb == VERB_WAIT)
            add_edge(drawing, signals[step->sync], operation->index, EDGE_SIGNAL);
        for (int target = 0; target < 2; target++) {
            uint32_t wait = target ? operation->target_edge : operation->source_edge;
            if (wait != NO_STEP)
                add_order(drawing, plan.operations[wait].index, operation->index);
            if (!(target ? step_has_target(step) : step_has_source(step)))
                continue;
            uint32_t *last = &last_uses[target ? step->target.object : step->source.object];
            if (*last != NO_STEP &&
                (orders_by_itself(step) || orders_by_itself(&program->steps[*last])))
                add_order(drawing, *last, operation->index);
            *last = operation->index;
        }
    }
    plan_free(&plan);
}

static void show(Drawing *drawing, size_t step) {
    if (step < drawing->program->step_count && !drawing->shown[step] && drawing->rows < MAX_ROWS) {
        drawing->shown[step] = true;
        drawing->rows++;
    }
}

/* Adds the other ends of the edges of what is shown so far. */
static void show_partners(Drawing *drawing) {
    bool *before = memory_copy(drawing->shown, drawing->program->step_count);
    for (size_t i = 0; i < drawing->edges.count; i++) {
        Edge edge = drawing->edges.items[i];
        if (before[edge.to] || (before[edge.from] && edge.kind == EDGE_SIGNAL)) {
            show(drawing, edge.from);
            show(drawing, edge.to);
        }
    }
    free(before);
}

static bool share_an_object(const Step *step, const Step *other) {
    return (step_has_source(step) && step_touches(other, step->source.object)) ||
           (step_has_target(step) && step_touches(other, step->target.object));
}

static void choose_steps(Drawing *drawing) {
    enum { SAME_OBJECT = 8, NEIGHBOURS = 3 };
    const Program *program = drawing->program;
    size_t count = program->step_count;
    size_t failing = drawing->marks.failing - 1;
    if (count <= MAX_ROWS || failing >= count) {
        for (size_t i = 0; i < count; i++)
            show(drawing, i);
        return;
    }
    show(drawing, failing);
    show(drawing, drawing->marks.other - 1);
    show(drawing, drawing->marks.wait - 1);
    for (size_t i = failing, found = 0; i-- > 0 && found < SAME_OBJECT;) {
        if (share_an_object(&program->steps[failing], &program->steps[i])) {
            show(drawing, i);
            found++;
        }
    }
    show_partners(drawing);
    show_partners(drawing);
    for (size_t i = 0; i + 1 < count; i++)
        if (drawing->shown[i + 1] && actions[program->steps[i].action].verb == VERB_STALL)
            show(drawing, i);
    for (size_t distance = 1; distance <= NEIGHBOURS; distance++) {
        show(drawing, failing - distance);
        show(drawing, failing + distance);
    }
}

static void cut_option(char *label, const char *start) {
    char *option = strstr(label, start);
    if (!option)
        return;
    const char *rest = option + 1 + strcspn(option + 1, " ");
    memmove(option, rest, strlen(rest) + 1);
}

/* The step as it is written, less what its column and its call say. The caller frees it. */
static char *label_of(const Program *program, const Step *step) {
    Text text = {0};
    print_step(program, step, &text);
    const char *rest = text.bytes;
    if (!action_is_block_mark(step->action))
        rest += strcspn(rest, " ");
    char *label = memory_copy_string(rest + strspn(rest, " "));
    cut_option(label, " thread=");
    if (action_is_access(step->action))
        cut_option(label, " via=");
    text_free(&text);
    return label;
}

static const char *mark_word(Marks marks, size_t step) {
    return step + 1 == marks.failing ? "fails"
           : step + 1 == marks.wait  ? "wait"
           : step + 1 == marks.other ? "other"
                                     : "";
}

static void lay_out(Drawing *drawing) {
    enum { LEAST_LABEL = 18 };
    const Program *program = drawing->program;
    int y = HEAD;
    for (size_t i = 0; i < program->step_count; i++) {
        const Step *step = &program->steps[i];
        drawing->tops[i] = y;
        y += !drawing->shown[i]                   ? (!i || drawing->shown[i - 1]) * FOLD
             : action_is_block_mark(step->action) ? FOLD
                                                  : ROW;
        if (!drawing->shown[i] || action_is_block_mark(step->action))
            continue;
        char *label = label_of(program, step);
        size_t letters = MAX(MIN(strlen(label), MAX_LABEL),
                             strlen(actions[step->action].call) + (step->thread ? 12 : 2) +
                                 strlen(mark_word(drawing->marks, i)));
        int width = (int)((double)MAX(letters, LEAST_LABEL) * LETTER_WIDTH) + 2 * PAD;
        drawing->widths[step->timeline] = MAX(drawing->widths[step->timeline], width);
        free(label);
    }
    drawing->height = y;
    drawing->width = MARGIN;
    for (size_t i = 0; i < program->timeline_count; i++) {
        drawing->lefts[i] = drawing->width;
        drawing->width += drawing->widths[i] ? drawing->widths[i] + GUTTER : 0;
    }
    drawing->width = MAX(drawing->width, 240);
}

static void draw_column(const Drawing *drawing, uint8_t index) {
    static const char *const nouns[API_COUNT] = {"the CPU", "GL context", "OpenCL queue",
                                                 "CUDA stream"};
    const Timeline *timeline = &drawing->program->timelines[index];
    int left = drawing->lefts[index];
    markup(drawing->page,
           "<rect class=\"lane %s\" x=\"%d\" y=\"0\" width=\"%d\" height=\"%d\" rx=\"6\"/>"
           "<text class=\"head\" x=\"%d\" y=\"18\">%s</text>"
           "<text class=\"dim\" x=\"%d\" y=\"33\">%s",
           apis[timeline->api].name, left - 4, drawing->widths[index] + 8, drawing->height,
           left + PAD, timeline_name(drawing->program, index).text, left + PAD,
           nouns[timeline->api]);
    if (timeline->context)
        markup(drawing->page, ", %s %d",
               strcmp(apis[timeline->api].context, "context") == 0 ? "ctx"
                                                                   : apis[timeline->api].context,
               timeline->context);
    markup(drawing->page, "</text>\n");
}

static void draw_rule(const Drawing *drawing, int top, const char *words) {
    markup(
        drawing->page,
        "<path class=\"fold\" d=\"M%d %dH%d\"/><text class=\"dim\" x=\"%d\" y=\"%d\">%s</text>\n",
        MARGIN + 2 * PAD + (int)((double)strlen(words) * LETTER_WIDTH), top + 9,
        drawing->width - GUTTER, MARGIN + PAD, top + 13, words);
}

static void draw_step(const Drawing *drawing, size_t index) {
    const Step *step = &drawing->program->steps[index];
    Text *page = drawing->page;
    int left = drawing->lefts[step->timeline];
    int width = drawing->widths[step->timeline];
    int top = drawing->tops[index];
    char *label = label_of(drawing->program, step);
    bool block = action_is_block_mark(step->action);
    markup(page, "<text class=\"dim number\" x=\"%d\" y=\"%d\">%zu</text>", MARGIN - 10,
           top + (block ? 13 : 22), index + 1);
    if (block) {
        draw_rule(drawing, top, label);
        free(label);
        return;
    }
    const char *mark = mark_word(drawing->marks, index);
    markup(page,
           "<g class=\"step %s %s\" data-step=\"%zu\"><title>%s</title>"
           "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"4\"/>"
           "<text class=\"call\" x=\"%d\" y=\"%d\">%s",
           action_is_access(step->action) ? "access" : "sync", mark, index + 1, label, left, top,
           width, BOX, left + PAD, top + 15, step_main_call(drawing->program, step));
    if (step->thread)
        markup(page, "<tspan class=\"dim\">, thread %d</tspan>", step->thread);
    if (strlen(label) > MAX_LABEL)
        memcpy(label + MAX_LABEL - 3, "...", 4);
    markup(page, "</text><text x=\"%d\" y=\"%d\">%s</text>", left + PAD, top + 29, label);
    if (*mark)
        markup(page, "<text class=\"tag\" x=\"%d\" y=\"%d\">%s</text>", left + width - 6, top + 15,
               mark);
    markup(page, "</g>\n");
    free(label);
}

/* Each row has one box, so an edge that keeps to a gutter and to the rows of its ends meets none.
 */
static void draw_edge(const Drawing *drawing, Edge edge, size_t serial) {
    uint8_t from = drawing->program->steps[edge.from].timeline;
    uint8_t to = drawing->program->steps[edge.to].timeline;
    int outwards = to < from ? -1 : 1;
    int inwards = to > from ? 1 : -1;
    int start = drawing->lefts[from] + (outwards > 0 ? drawing->widths[from] : 0);
    int end = drawing->lefts[to] + (inwards < 0 ? drawing->widths[to] : 0);
    int track = start + outwards * (10 + 4 * (int)(serial % TRACKS));
    int y = drawing->tops[edge.to] + BOX / 2 - 6;
    bool lost = edge.from + 1 == drawing->marks.wait || edge.to + 1 == drawing->marks.wait;
    markup(drawing->page,
           "<g class=\"edge %s %s\" data-from=\"%u\" data-to=\"%u\"><path d=\"M%d %dH%dV%dH%d\"/>"
           "<path class=\"tip\" d=\"M%d %dl%d -4v8z\"/></g>\n",
           edge.kind == EDGE_SIGNAL ? "signal" : "order", lost ? "lost" : "", edge.from + 1,
           edge.to + 1, start, drawing->tops[edge.from] + BOX / 2 + 6, track, y, end - 6 * inwards,
           end, y, -7 * inwards);
}

static void draw_steps(const Drawing *drawing) {
    size_t count = drawing->program->step_count;
    for (size_t i = 0; i < count; i++) {
        if (drawing->shown[i]) {
            draw_step(drawing, i);
            continue;
        }
        size_t first = i;
        while (i + 1 < count && !drawing->shown[i + 1])
            i++;
        char *words = string_format("%zu step%s not shown", i - first + 1, plural(i - first + 1));
        draw_rule(drawing, drawing->tops[first], words);
        free(words);
    }
}

static void add_legend(Text *page, Marks marks, bool has_edges) {
    markup(page, "<p class=\"legend\">");
    if (marks.failing)
        markup(page, "<span><i class=\"key fails\"></i>the failing step%s</span>",
               marks.witness ? ": the copy that checks what it wrote is at fault" : "");
    if (marks.other)
        markup(page, "<span><i class=\"key other\"></i>the step that it missed, or that got there "
                     "first</span>");
    if (marks.wait)
        markup(page, "<span><i class=\"key wait\"></i>the wait that did not hold</span>");
    if (has_edges)
        markup(page, "<span><i class=\"line\"></i>from a signal to its wait</span>"
                     "<span><i class=\"line dashed\"></i>ordered by a wait on the host, or by a "
                     "hand-over</span>");
    markup(page, "</p>\n");
}

void timelines_draw(Text *page, const Program *program, Marks marks) {
    if (!program->step_count) {
        markup(page, "<p>The program has no steps: making its objects is enough.</p>\n");
        return;
    }
    Drawing drawing = {page, program, marks,
                       .shown = memory_zeroed(program->step_count, sizeof(bool)),
                       .tops = memory_zeroed(program->step_count, sizeof(int))};
    find_edges(&drawing);
    choose_steps(&drawing);
    lay_out(&drawing);
    /* It shrinks to fit for as long as it can be read, and then scrolls. */
    markup(page,
           "<div class=\"scroll\"><svg class=\"timelines\" viewBox=\"0 0 %d %d\" "
           "style=\"min-width:%dpx;max-width:%dpx\" role=\"img\" aria-label=\"The timelines\">\n",
           drawing.width, drawing.height, drawing.width * 3 / 4, drawing.width);
    for (size_t i = 0; i < program->timeline_count; i++)
        if (drawing.widths[i])
            draw_column(&drawing, (uint8_t)i);
    draw_steps(&drawing);
    size_t drawn = 0;
    for (size_t i = 0; i < drawing.edges.count; i++)
        if (drawing.shown[drawing.edges.items[i].from] && drawing.shown[drawing.edges.items[i].to])
            draw_edge(&drawing, drawing.edges.items[i], drawn++);
    markup(page, "</svg></div>\n");
    add_legend(page, marks, drawn);
    free(drawing.edges.items);
    free(drawing.shown);
    free(drawing.tops);
}
