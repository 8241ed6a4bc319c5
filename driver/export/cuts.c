/* Takes out of a dry run's statements what the short form does without. See Cut in export.h. */
#include "driver/export/recorder.h"

#include "program/queues.h"
#include "program/validate.h"

#include <stdlib.h>

/* The start-up's statements, and then the run's. */
typedef struct {
    Recorder *recorder;
    const Program *program;
    LIST(Statement *) all;
    bool *marks; /* on those that are to go together */
} Cutter;

static Statement *at(const Cutter *cutter, size_t index) {
    return cutter->all.items[index];
}

/* Whether it has any of these pieces of text, which have '|' between them. */
static bool has(const Statement *statement, const char *pieces) {
    size_t length = strlen(statement->text);
    for (size_t size; (size = strcspn(pieces, "|")); pieces += size + (pieces[size] == '|'))
        if (memmem(statement->text, length, pieces, size))
            return true;
    return false;
}

static bool any_has(const Cutter *cutter, const char *pieces) {
    for (size_t i = 0; i < cutter->all.count; i++)
        if (has(at(cutter, i), pieces))
            return true;
    return false;
}

static size_t first_variable(const Statement *statement) {
    const char *text = statement->text;
    return symbols_next(&text);
}

static size_t last_variable(const Statement *statement) {
    size_t last = SIZE_MAX;
    const char *text = statement->text;
    for (size_t index; (index = symbols_next(&text)) != SIZE_MAX;)
        last = index;
    return last;
}

static bool uses_any(const Statement *statement, const bool *variables) {
    const char *text = statement->text;
    for (size_t index; (index = symbols_next(&text)) != SIZE_MAX;)
        if (variables[index])
            return true;
    return false;
}

static void note_variables(const Statement *statement, bool *variables) {
    const char *text = statement->text;
    for (size_t index; (index = symbols_next(&text)) != SIZE_MAX;)
        variables[index] = true;
}

static bool *no_variables(const Cutter *cutter) {
    return memory_zeroed(cutter->recorder->symbols.count, sizeof(bool));
}

static void cut(Statement *statement) {
    *statement->text = '\0';
}

static void cut_all_with(const Cutter *cutter, Phase first, Phase last, const char *pieces) {
    for (size_t i = 0; i < cutter->all.count; i++) {
        Statement *statement = at(cutter, i);
        if (statement->place.phase >= first && statement->place.phase <= last &&
            has(statement, pieces))
            cut(statement);
    }
}

/* Cuts the marked statements, unless one of them makes a handle that another statement uses. */
static bool cut_marked(const Cutter *cutter) {
    const Symbols *symbols = &cutter->recorder->symbols;
    bool *seen = no_variables(cutter);
    bool *lost = no_variables(cutter);
    bool is_whole = true;
    for (size_t i = 0; i < cutter->all.count; i++) {
        const char *text = at(cutter, i)->text;
        for (size_t index; (index = symbols_next(&text)) != SIZE_MAX; seen[index] = true) {
            lost[index] |= !seen[index] && cutter->marks[i] && !symbols->items[index].size;
            is_whole &= cutter->marks[i] || !lost[index];
        }
    }
    for (size_t i = 0; i < cutter->all.count; i++) {
        if (is_whole && cutter->marks[i])
            cut(at(cutter, i));
        cutter->marks[i] = false;
    }
    free(seen);
    free(lost);
    return is_whole;
}

/* The executor waits both by a finish and by a fence or an event, in case a driver loses one. */
static void cut_second_waits(const Cutter *cutter) {
    bool *fences = no_variables(cutter);
    for (size_t i = 0; i + 1 < cutter->all.count; i++) {
        const Statement *statement = at(cutter, i);
        if (statement->place.phase != PHASE_STEPS &&
            has(statement, "clEnqueueMarkerWithWaitList(|glFenceSync(|cuEventRecord(") &&
            has(at(cutter, i + 1), "clFinish(|glFinish(|cuStreamSynchronize("))
            fences[(has(statement, "cuEvent") ? first_variable : last_variable)(statement)] = true;
    }
    for (size_t i = 0; i < cutter->all.count; i++)
        cutter->marks[i] =
            at(cutter, i)->place.phase != PHASE_STEPS && uses_any(at(cutter, i), fences);
    cut_marked(cutter);
    free(fences);
}

/* Returns whether no check is left. */
static bool cut_checks(const Cutter *cutter) {
    const Recorder *recorder = cutter->recorder;
    size_t focus = recorder->options->focus.check;
    size_t once = recorder->once.count;
    /* The start-up has the shaders that reads need, under the first check that needed each. */
    for (size_t i = 0; i < cutter->all.count; i++)
        cutter->marks[i] = at(cutter, i)->role == ROLE_CHECK && at(cutter, i)->check != focus &&
                           !at(cutter, i)->sets && (i >= once || !focus);
    if (!cut_marked(cutter)) {
        for (size_t i = 0; i < cutter->all.count; i++)
            if (at(cutter, i)->check != focus &&
                has(at(cutter, i), "expect(|compare(|compare_with_slack("))
                cut(at(cutter, i));
    }
    for (size_t i = 0; i < cutter->all.count; i++)
        if (at(cutter, i)->role == ROLE_MODEL && (!focus || recorder->has_literal))
            cut(at(cutter, i));
    return !focus;
}

static void cut_final_checks(const Cutter *cutter) {
    for (size_t i = cutter->recorder->once.count; i < cutter->all.count; i++)
        cutter->marks[i] = at(cutter, i)->role == ROLE_CHECK && !at(cutter, i)->sets &&
                           at(cutter, i)->check > cutter->recorder->last_log_check;
    cut_marked(cutter);
}

/* A step with an invalid call goes on to make the valid one, whose result nothing now checks. */
static void cut_valid_commands(const Cutter *cutter, bool after) {
    uint32_t refusing = NO_STEP;
    for (size_t counted = 0; counted < cutter->all.count; counted++) {
        size_t i = after ? counted : cutter->all.count - 1 - counted;
        const Statement *statement = at(cutter, i);
        if (statement->place.phase != PHASE_STEPS)
            continue;
        if (has(statement, "REFUSES("))
            refusing = statement->place.operation;
        else if (statement->place.operation == refusing)
            cutter->marks[i] =
                action_is_access(cutter->recorder->plan->operations[refusing].step.action) &&
                has(statement, "clEnqueue|memcpy(|copy_rows(");
    }
    /* A mapping is made and ended by a pair of commands. */
    bool has_map = false;
    bool has_unmap = false;
    for (size_t i = 0; i < cutter->all.count; i++) {
        has_map |= cutter->marks[i] && has(at(cutter, i), "clEnqueueMap");
        has_unmap |= cutter->marks[i] && has(at(cutter, i), "clEnqueueUnmap");
    }
    for (size_t i = 0; i < cutter->all.count; i++)
        cutter->marks[i] &= has_map == has_unmap;
    cut_marked(cutter);
}

/* The array that a call is given, and the place in it; or NULL. */
static const Symbol *find_block(const Cutter *cutter, const Statement *statement, size_t *offset) {
    const char *text = statement->text;
    for (size_t index; (index = symbols_next(&text)) != SIZE_MAX;) {
        if (cutter->recorder->symbols.items[index].size) {
            *offset = strtoul(text + strlen(" + "), NULL, 10);
            return &cutter->recorder->symbols.items[index];
        }
    }
    return NULL;
}

/* Levels and layers are transferred in order, so one ends where the next of its kind starts. */
static size_t end_of_transfer(const Cutter *cutter, size_t index, const char *calls) {
    size_t start = 0;
    size_t next = 0;
    const Symbol *block = find_block(cutter, at(cutter, index), &start);
    for (size_t i = index + 1;
         i < cutter->all.count && at(cutter, i)->check == at(cutter, index)->check &&
         at(cutter, i)->place.phase == at(cutter, index)->place.phase;
         i++)
        if (has(at(cutter, i), calls) && find_block(cutter, at(cutter, i), &next) == block)
            return next > start ? next : SIZE_MAX;
    return SIZE_MAX;
}

#define UPLOADS "clEnqueueWrite|glTexSubImage|glBufferSubData("
#define IMAGE_READS "glGetTexImage(|glGetTextureSubImage(|glReadPixels("

static void cut_unread_uploads(const Cutter *cutter, bool by_layer) {
    for (size_t i = 0; i < cutter->all.count; i++) {
        Statement *statement = at(cutter, i);
        size_t start = 0;
        const Symbol *block = statement->place.phase == PHASE_SETUP && has(statement, UPLOADS)
                                  ? find_block(cutter, statement, &start)
                                  : NULL;
        if (block && block->object &&
            !short_reaches_focus(cutter->recorder, block->object - 1, by_layer ? start : 0,
                                 by_layer ? end_of_transfer(cutter, i, UPLOADS) : SIZE_MAX))
            cut(statement);
    }
}

static void cut_poison(const Cutter *cutter) {
    for (size_t i = 0; i < cutter->all.count; i++)
        if (at(cutter, i)->role == ROLE_CHECK && has(at(cutter, i), "memset("))
            cut(at(cutter, i));
}

/* Each goes with the attachment that it reads. The literal may run on into the next layer. */
static void cut_other_read_backs(const Cutter *cutter) {
    size_t focus = cutter->recorder->options->focus.offset;
    for (size_t i = 1; i < cutter->all.count && !cutter->recorder->is_focus_logged; i++) {
        size_t start = 0;
        if (at(cutter, i)->role != ROLE_CHECK || !has(at(cutter, i), IMAGE_READS) ||
            !find_block(cutter, at(cutter, i), &start) ||
            (start < focus + LITERAL_SIZE && focus < end_of_transfer(cutter, i, IMAGE_READS)))
            continue;
        cut(at(cutter, i));
        if (has(at(cutter, i - 1), "(GL_READ_FRAMEBUFFER, GL_COLOR"))
            cut(at(cutter, i - 1));
    }
}

/* With `is_arbitrary`, zeros will do for every call. */
static void cut_unused_data(const Cutter *cutter, bool is_arbitrary) {
    bool *used = no_variables(cutter);
    for (size_t i = 0; i < cutter->all.count; i++)
        if (at(cutter, i)->role != ROLE_DATA && !is_arbitrary)
            note_variables(at(cutter, i), used);
    for (size_t i = 0; i < cutter->all.count; i++)
        if (at(cutter, i)->role == ROLE_DATA && !uses_any(at(cutter, i), used))
            cut(at(cutter, i));
    free(used);
}

static bool is_only_gl(const Cutter *cutter) {
    return !(program_bridges(cutter->program) & ~ONLY(GL_GL)) &&
           program_used_apis(cutter->program) >> FIRST_DRIVER_API ==
               1U << API_GL >> FIRST_DRIVER_API;
}

static bool has_sibling(const Program *program) {
    for (size_t i = 0; i < program->object_count; i++)
        if (program->objects[i].egl_image)
            return true;
    return false;
}

/* Then each command follows the last without any wait. */
static bool has_one_timeline(const Cutter *cutter) {
    const Program *program = cutter->program;
    uint32_t used = program_used_timelines(program) & ~(1U << HOST_TIMELINE);
    return !(program_bridges(program) & ~ONLY(GL_GL)) && !has_sibling(program) &&
           !plan_is_threaded(cutter->recorder->plan) && __builtin_popcount(used) == 1 &&
           !queue_is_out_of_order(program, (uint8_t)__builtin_ctz(used));
}

static void cut_waits(const Cutter *cutter, Phase phase) {
    if (has_one_timeline(cutter) && !any_has(cutter, "GL_MAP_PERSISTENT|GL_MAP_UNSYNCHRONIZED"))
        cut_all_with(cutter, phase, phase, "clFinish(|glFinish(");
}

/* A read into the host's memory does not block, and the next run writes that memory again. */
static bool ends_with_blocking_read(const Cutter *cutter) {
    for (size_t i = 0; i < cutter->all.count; i++)
        if (at(cutter, i)->role == ROLE_CHECK && at(cutter, i)->place.phase == PHASE_COMPARE &&
            has(at(cutter, i), "clEnqueueRead|glGet|glReadPixels("))
            return true;
    bool is_pending = false;
    for (size_t i = 0; i < cutter->all.count; i++)
        if (at(cutter, i)->place.phase != PHASE_DRAIN)
            is_pending = has(at(cutter, i), "CL(clEnqueue|= clEnqueue") ||
                         (is_pending && !has(at(cutter, i), "clFinish("));
    return !is_pending && !any_has(cutter, "NO_GL_ERROR(");
}

/* A program with no steps has nothing to wait for after its set-up. */
static void cut_idle_finish(const Cutter *cutter) {
    bool is_idle = false;
    for (size_t i = cutter->recorder->once.count; i < cutter->all.count; i++) {
        Statement *statement = at(cutter, i);
        bool finishes = has(statement, "glFinish(|clFinish(");
        if (finishes && is_idle && statement->place.phase == PHASE_DRAIN)
            cut(statement);
        if (*statement->text && !has(statement, "NO_GL_ERROR("))
            is_idle = finishes;
    }
}

/* What the model does after the last comparison. */
static void cut_unchecked_model(const Cutter *cutter) {
    for (size_t i = cutter->all.count; i-- > cutter->recorder->once.count;) {
        if (*at(cutter, i)->text && at(cutter, i)->role == ROLE_CHECK)
            return;
        if (at(cutter, i)->role == ROLE_MODEL)
            cut(at(cutter, i));
    }
}

/* Cuts the making and binding of a framebuffer or a vertex array, if no call needs it. */
static void cut_container(const Cutter *cutter, const char *bind, const char *users) {
    bool *containers = no_variables(cutter);
    bool is_needed = any_has(cutter, "measure_slow_draw(");
    for (size_t i = 0; i < cutter->all.count; i++) {
        const Statement *statement = at(cutter, i);
        if (has(statement, bind) && first_variable(statement) != SIZE_MAX)
            containers[first_variable(statement)] = true;
        else if (has(statement, users) && statement->place.phase != PHASE_TEARDOWN)
            is_needed = true;
    }
    for (size_t i = 0; i < cutter->all.count; i++)
        if (!is_needed && (uses_any(at(cutter, i), containers) || has(at(cutter, i), users)))
            cut(at(cutter, i));
    free(containers);
}

static void cut_unbinding(const Cutter *cutter) {
    if (!cutter->program->measures_leaks && !cutter->recorder->keeps_objects)
        cut_all_with(cutter, PHASE_TEARDOWN, PHASE_TEARDOWN,
                     "glBindTexture(|glBindBuffer|glBindImageTexture(|glBindRenderbuffer(|"
                     "glFramebufferTexture");
}

/* The tear-down unbinds all that any program could have bound. */
static void cut_idle_unbinding(const Cutter *cutter) {
    static const char *const bindings[] = {
        "glBindImageTexture(", "glBindBufferBase(", "glBindTexture(GL_TEXTURE_2D,",
        "glBindBuffer(GL_COPY_READ_BUFFER,", "glBindBuffer(GL_COPY_WRITE_BUFFER,"};
    for (size_t i = 0; i < COUNT_OF(bindings); i++) {
        bool is_bound = false;
        for (size_t j = 0; j < cutter->all.count; j++)
            is_bound |=
                has(at(cutter, j), bindings[i]) && first_variable(at(cutter, j)) != SIZE_MAX;
        if (!is_bound)
            cut_all_with(cutter, PHASE_TEARDOWN, PHASE_TEARDOWN, bindings[i]);
    }
}

/* One poll is left after the steps, before the first comparison. A read-back that fails later
 * gives wrong bytes. */
static void cut_other_polls(const Cutter *cutter) {
    bool has_compared = false;
    Statement *poll = NULL;
    for (size_t i = cutter->recorder->once.count; i < cutter->all.count; i++) {
        Statement *statement = at(cutter, i);
        has_compared |= has(statement, "expect(|compare|memcmp(");
        if (statement->place.phase <= PHASE_STEPS || !has(statement, "NO_GL_ERROR("))
            continue;
        if (poll)
            cut(has_compared ? statement : poll);
        poll = poll && has_compared ? poll : statement;
    }
}

static void cut_clean_up(const Cutter *cutter) {
    if (!is_only_gl(cutter) || plan_is_threaded(cutter->recorder->plan) ||
        cutter->program->measures_leaks)
        return;
    cut_unbinding(cutter);
    cut_all_with(cutter, PHASE_TEARDOWN, PHASE_TEARDOWN, "glFinish(|NO_GL_ERROR(");
    cut_other_polls(cutter);
}

static void cut_unused_gl_state(const Cutter *cutter) {
    cut_container(cutter, "glBindFramebuffer(GL_READ_", "GL_READ_FRAMEBUFFER");
    cut_container(cutter, "glBindFramebuffer(GL_DRAW_", "GL_DRAW_FRAMEBUFFER");
    cut_container(cutter, "glBindVertexArray(", "glDrawArrays(");
    if (!any_has(cutter, "GL_DRAW_FRAMEBUFFER"))
        cut_all_with(cutter, PHASE_IDLE, PHASE_SETUP, "GL_DITHER");
    if (!any_has(cutter, "glReadPixels("))
        cut_all_with(cutter, PHASE_IDLE, PHASE_SETUP, "glClampColor(");
    if (!any_has(cutter, "glReadPixels(|glGetTex"))
        cut_all_with(cutter, PHASE_IDLE, PHASE_SETUP, "GL_PACK_ALIGNMENT");
    if (!any_has(cutter, "glTexSubImage|glTexImage"))
        cut_all_with(cutter, PHASE_IDLE, PHASE_SETUP, "GL_UNPACK_ALIGNMENT");
    /* Without these a barrier has nothing to order. */
    if (is_only_gl(cutter) && !any_has(cutter, "glDispatchCompute(|GL_MAP_PERSISTENT")) {
        cut_all_with(cutter, PHASE_SETUP, PHASE_SETUP, "glMemoryBarrier(");
        cut_all_with(cutter, PHASE_DRAIN, PHASE_DRAIN, "glMemoryBarrier(");
    }
    /* Deleting an object unbinds it from the current context. */
    if (has_one_timeline(cutter))
        cut_unbinding(cutter);
    cut_idle_unbinding(cutter);
}

static void cut_gl_settings(const Cutter *cutter) {
    const Program *program = cutter->program;
    bool has_whole_words = true;
    if (!is_only_gl(cutter))
        return;
    for (size_t i = 0; i < program->object_count; i++)
        has_whole_words &= program->objects[i].kind != KIND_IMAGE ||
                           format_texel_size(program->objects[i].format) % 4 == 0;
    if (has_whole_words && !any_has(cutter, "glTexBufferRange("))
        cut_all_with(cutter, PHASE_IDLE, PHASE_SETUP, "PACK_ALIGNMENT");
    if (!any_has(cutter, "_SNORM"))
        cut_all_with(cutter, PHASE_IDLE, PHASE_STEPS, "glClampColor(");
    /* These need a texture to be complete. */
    if (!any_has(cutter, "glCopyImageSubData|glDrawArrays(|glDispatchCompute(|eglCreateImage"))
        cut_all_with(cutter, PHASE_IDLE, PHASE_STEPS, "_FILTER, GL_NEAREST");
}

/* The target of a glBindTexture or glBindBuffer, or NULL. The caller frees it. */
static char *bound_target(const Statement *statement) {
    const char *start = strstr(statement->text, "(GL_");
    return start && has(statement, "glBindTexture(|glBindBuffer(")
               ? string_format("%.*s", (int)strcspn(start + 1, ","), start + 1)
               : NULL;
}

/* A cube map's faces have its name and more. */
static bool names_target(const Statement *statement, const char *target) {
    char *pieces = string_format("%s,|%s_POSITIVE|%s_NEGATIVE", target, target, target);
    /* These are given the texture's name too. */
    bool found = has(statement, pieces) &&
                 !has(statement, "glFramebufferTexture|glCopyImageSubData|glTextureView");
    free(pieces);
    return found;
}

static bool is_texture_binding_used(const Cutter *cutter, size_t bind, const char *target) {
    for (size_t i = bind + 1; i < cutter->all.count; i++) {
        char *next = bound_target(at(cutter, i));
        bool ends = next && strcmp(next, target) == 0;
        bool uses = !next && (names_target(at(cutter, i), target) ||
                              has(at(cutter, i), "glDraw|GL_REPORTS(|MakeC"));
        free(next);
        if (ends || uses)
            return uses;
    }
    return false;
}

static bool is_bound_already(const Cutter *cutter, size_t bind, const char *target) {
    for (size_t i = bind; i-- > cutter->recorder->once.count;) {
        char *last = bound_target(at(cutter, i));
        bool is_last = last && strcmp(last, target) == 0;
        free(last);
        if (is_last && at(cutter, i)->place.phase == at(cutter, bind)->place.phase)
            return strcmp(at(cutter, i)->text, at(cutter, bind)->text) == 0;
        /* A reader does not remember a binding for longer. */
        if (at(cutter, i)->place.phase != at(cutter, bind)->place.phase ||
            has(at(cutter, i), "glDelete|glBind|MakeC"))
            break;
    }
    return false;
}

/* A loop keeps its bindings, so that its first round looks like the others. */
static bool is_in_loop(const Cutter *cutter, const Statement *statement) {
    const Plan *plan = cutter->recorder->plan;
    return statement->place.phase == PHASE_STEPS && plan->step_count > plan->program->step_count;
}

/* With several contexts a binding can be what makes a change visible, but not between uploads. */
static void cut_bindings_between_uploads(const Cutter *cutter) {
    for (size_t i = cutter->recorder->once.count + 1; i < cutter->all.count; i++) {
        char *target = bound_target(at(cutter, i));
        if (target && at(cutter, i)->place.phase == PHASE_SETUP &&
            has(at(cutter, i - 1), "glTexSubImage") && is_bound_already(cutter, i, target))
            cut(at(cutter, i));
        free(target);
    }
}

static void cut_idle_bindings(const Cutter *cutter, bool in_steps) {
    bool *bound = no_variables(cutter);
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = cutter->recorder->once.count; i < cutter->all.count; i++) {
            Statement *statement = at(cutter, i);
            char *target = bound_target(statement);
            bool may_go = target && !is_in_loop(cutter, statement) &&
                          (in_steps || statement->place.phase != PHASE_STEPS);
            /* A name's first binding makes its object. */
            bool is_idle =
                may_go && (pass ? is_bound_already(cutter, i, target)
                                : has(statement, "glBindTexture(") && uses_any(statement, bound) &&
                                      !is_texture_binding_used(cutter, i, target));
            if (target || has(statement, "glTextureView("))
                note_variables(statement, bound);
            if (is_idle)
                cut(statement);
            free(target);
        }
    }
    free(bound);
}

/* Of OpenCL. It stays if any call but its release uses it. */
static void cut_object(const Cutter *cutter, size_t making) {
    size_t made = first_variable(at(cutter, making));
    for (size_t i = 0; i < cutter->all.count; i++)
        cutter->marks[i] = i == making || (has(at(cutter, i), "clRelease") &&
                                           first_variable(at(cutter, i)) == made);
    cut_marked(cutter);
}

/* One may have been all that used another. */
static void cut_unused_objects(const Cutter *cutter) {
    for (size_t i = cutter->all.count; i-- > 0;)
        if (at(cutter, i)->place.phase <= PHASE_SETUP && has(at(cutter, i), "= clCreate"))
            cut_object(cutter, i);
}

/* After an invalid call that makes a view, the valid one. */
static void cut_valid_views(const Cutter *cutter) {
    for (size_t i = 1; i < cutter->all.count; i++)
        if (has(at(cutter, i - 1), "CL_NEW_REFUSES(") &&
            has(at(cutter, i), "= clCreateSubBuffer(|= clCreateImage("))
            cut_object(cutter, i);
}

/* With no check left, nothing looks at what a log holds. */
static void cut_logs(const Cutter *cutter) {
    const Symbols *symbols = &cutter->recorder->symbols;
    bool *logs = no_variables(cutter);
    for (size_t i = 0; i < symbols->count; i++)
        logs[i] = symbols->items[i].is_log;
    for (size_t i = cutter->all.count; i-- > 0;) {
        if (at(cutter, i)->place.phase == PHASE_STEPS || !uses_any(at(cutter, i), logs))
            continue;
        if (has(at(cutter, i), "clEnqueueReadBuffer(|memcpy(|copy_rows("))
            cut(at(cutter, i));
        else if (has(at(cutter, i), "= clCreateBuffer("))
            cut_object(cutter, i);
    }
    free(logs);
}

static void cut_releases(const Cutter *cutter) {
    enum { MOST_RUNS = 100, MOST_BYTES = 64 << 10 };
    bool is_simple = has_one_timeline(cutter) ||
                     (is_only_gl(cutter) && !plan_is_threaded(cutter->recorder->plan));
    if (is_simple && !cutter->program->measures_leaks &&
        cutter->recorder->options->runs <= MOST_RUNS &&
        validate_cost(cutter->program).memory <= MOST_BYTES)
        cut_all_with(
            cutter, PHASE_TEARDOWN, PHASE_TEARDOWN,
            "clReleaseMemObject(|glDeleteTextures(|glDeleteBuffers(|glDeleteRenderbuffers(|"
            "eglDestroyImage(");
}

/* A context that is made current and given no call, or that is current already. */
static void cut_idle_switches(const Cutter *cutter) {
    Statement *first = NULL;
    Statement *idle = NULL;
    const Statement *current = NULL;
    for (size_t i = cutter->recorder->once.count; i < cutter->all.count; i++) {
        Statement *statement = at(cutter, i);
        if (!*statement->text)
            continue;
        first = first || statement->place.phase == PHASE_IDLE ? first : statement;
        if (idle &&
            (statement->sets == CURRENT_GL || (current && strcmp(idle->text, current->text) == 0)))
            cut(idle);
        else if (idle)
            current = idle;
        idle = statement->sets == CURRENT_GL ? statement : NULL;
    }
    /* The next run starts where this one ends. */
    if (idle && ((first && first != idle && first->sets == CURRENT_GL) ||
                 (current && strcmp(idle->text, current->text) == 0)))
        cut(idle);
}

/* GL keeps an error until it is asked, so the last time of asking before a comparison will do. */
static void cut_early_polls(const Cutter *cutter) {
    Statement *poll = NULL;
    for (size_t i = cutter->recorder->once.count; i < cutter->all.count; i++) {
        Statement *statement = at(cutter, i);
        bool is_poll = has(statement, "NO_GL_ERROR(");
        if (is_poll && poll)
            cut(poll);
        if (is_poll || has(statement, "REFUSES(|expect(|compare|memcmp("))
            poll = is_poll && statement->place.phase > PHASE_STEPS ? statement : NULL;
    }
}

static void cut_unused_state(const Cutter *cutter) {
    Recorder *recorder = cutter->recorder;
    cut_unused_gl_state(cutter);
    cut_unchecked_model(cutter);
    if (!has_one_timeline(cutter)) {
        cut_bindings_between_uploads(cutter);
        return;
    }
    /* It may matter to a driver whether a texture had any data when a view was made of it. */
    if (is_only_gl(cutter) && !recorder->keeps_objects && !cutter->program->view_count)
        gl_regroup_uploads(&recorder->run);
    cut_idle_bindings(cutter, recorder_cuts(recorder, CUT_GL_SETTINGS));
    cut_idle_finish(cutter);
    cut_early_polls(cutter);
    if (recorder_cuts(recorder, CUT_CLEAN_UP))
        gl_regroup_deletions(&recorder->run);
}

void cuts_apply(Recorder *recorder) {
    Cutter cutter = {recorder, recorder->plan->program};
    for (size_t i = 0; i < recorder->once.count; i++)
        LIST_ADD(cutter.all, &recorder->once.items[i]);
    for (size_t i = 0; i < recorder->run.count; i++)
        LIST_ADD(cutter.all, &recorder->run.items[i]);
    cutter.marks = memory_zeroed(cutter.all.count, sizeof(bool));
    if (recorder_cuts(recorder, CUT_UNUSED_STATE))
        cut_second_waits(&cutter);
    if (recorder_cuts(recorder, CUT_QUERIES))
        cut_all_with(
            &cutter, PHASE_IDLE, PHASE_STEPS,
            "_REPORTS(|check_gl_object(|check_gl_texture(|check_image_format(|require_work_group(");
    bool has_no_check = recorder_cuts(recorder, CUT_CHECKS) && cut_checks(&cutter);
    if (recorder_cuts(recorder, CUT_FINAL_CHECKS))
        cut_final_checks(&cutter);
    if (has_no_check && recorder_cuts(recorder, CUT_VALID_AFTER)) {
        cut_valid_commands(&cutter, true);
        cut_valid_views(&cutter);
        cut_logs(&cutter);
    }
    if (has_no_check && recorder_cuts(recorder, CUT_VALID_BEFORE))
        cut_valid_commands(&cutter, false);
    if ((has_no_check || recorder->has_literal) && recorder_cuts(recorder, CUT_UNREAD_DATA)) {
        cut_unread_uploads(&cutter, false);
        cut_poison(&cutter);
    }
    if (recorder->has_literal && recorder_cuts(recorder, CUT_OTHER_LAYERS)) {
        cut_unread_uploads(&cutter, true);
        cut_other_read_backs(&cutter);
    }
    if (recorder_cuts(recorder, CUT_FIRST_WAIT))
        cut_waits(&cutter, PHASE_SETUP);
    if (recorder_cuts(recorder, CUT_LAST_WAIT) && !recorder->is_focus_logged &&
        (has_no_check || recorder->has_literal) && ends_with_blocking_read(&cutter))
        cut_waits(&cutter, PHASE_DRAIN);
    if (recorder_cuts(recorder, CUT_GL_SETTINGS))
        cut_gl_settings(&cutter);
    if (recorder_cuts(recorder, CUT_UNUSED_OBJECTS))
        cut_unused_objects(&cutter);
    if (recorder_cuts(recorder, CUT_CLEAN_UP))
        cut_clean_up(&cutter);
    if (recorder_cuts(recorder, CUT_RELEASES))
        cut_releases(&cutter);
    if (recorder_cuts(recorder, CUT_UNUSED_STATE))
        cut_unused_state(&cutter);
    if (recorder_cuts(recorder, CUT_GL_SETTINGS) && is_only_gl(&cutter) &&
        !plan_is_threaded(recorder->plan))
        cut_idle_switches(&cutter);
    cut_unused_data(&cutter, has_no_check && recorder_cuts(recorder, CUT_RANDOM_DATA));
    free(cutter.all.items);
    free(cutter.marks);
}
