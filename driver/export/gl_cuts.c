#include "driver/export/gl_cuts.h"

#include <stdlib.h>

/* Cuts the making and binding of a framebuffer or a vertex array, if no call needs it. */
static void cut_container(const Cutter *cutter, const char *bind, const char *users) {
    bool *containers = cutter_no_variables(cutter);
    bool is_needed = cutter_any_has(cutter, "measure_slow_draw(");
    for (size_t i = 0; i < cutter->all.count; i++) {
        const Statement *statement = at(cutter, i);
        if (has(statement, bind) && statement_first_variable(statement) != SIZE_MAX)
            containers[statement_first_variable(statement)] = true;
        else if (has(statement, users) && statement->place.phase != PHASE_TEARDOWN)
            is_needed = true;
    }
    for (size_t i = 0; i < cutter->all.count; i++)
        if (!is_needed &&
            (statement_uses_any(at(cutter, i), containers) || has(at(cutter, i), users)))
            cut(at(cutter, i));
    free(containers);
}

static void cut_unbinding(const Cutter *cutter) {
    if (!cutter->program->measures_leaks && !cutter->recorder->keeps_objects)
        cutter_cut_all_with(cutter, PHASE_TEARDOWN, PHASE_TEARDOWN,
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
            is_bound |= has(at(cutter, j), bindings[i]) &&
                        statement_first_variable(at(cutter, j)) != SIZE_MAX;
        if (!is_bound)
            cutter_cut_all_with(cutter, PHASE_TEARDOWN, PHASE_TEARDOWN, bindings[i]);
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

void gl_cut_clean_up(const Cutter *cutter) {
    if (!cutter_is_only_gl(cutter) || plan_is_threaded(cutter->recorder->plan) ||
        cutter->program->measures_leaks)
        return;
    cut_unbinding(cutter);
    cutter_cut_all_with(cutter, PHASE_TEARDOWN, PHASE_TEARDOWN, "glFinish(|NO_GL_ERROR(");
    cut_other_polls(cutter);
}

void gl_cut_unused_state(const Cutter *cutter) {
    cut_container(cutter, "glBindFramebuffer(GL_READ_", "GL_READ_FRAMEBUFFER");
    cut_container(cutter, "glBindFramebuffer(GL_DRAW_", "GL_DRAW_FRAMEBUFFER");
    cut_container(cutter, "glBindVertexArray(", "glDraw");
    if (!cutter_any_has(cutter, "GL_DRAW_FRAMEBUFFER"))
        cutter_cut_all_with(cutter, PHASE_IDLE, PHASE_SETUP, "GL_DITHER");
    if (!cutter_any_has(cutter, "glReadPixels("))
        cutter_cut_all_with(cutter, PHASE_IDLE, PHASE_SETUP, "GL_CLAMP_READ_COLOR");
    if (!cutter_any_has(cutter, "glReadPixels(|glGetTex"))
        cutter_cut_all_with(cutter, PHASE_IDLE, PHASE_SETUP, "GL_PACK_ALIGNMENT");
    if (!cutter_any_has(cutter, "glTexSubImage|glTextureSubImage|glTexImage"))
        cutter_cut_all_with(cutter, PHASE_IDLE, PHASE_SETUP, "GL_UNPACK_ALIGNMENT");
    /* Without these a barrier has nothing to order. */
    if (cutter_is_only_gl(cutter) &&
        !cutter_any_has(cutter, "glDispatchCompute(|GL_MAP_PERSISTENT")) {
        cutter_cut_all_with(cutter, PHASE_SETUP, PHASE_SETUP, "glMemoryBarrier(");
        cutter_cut_all_with(cutter, PHASE_DRAIN, PHASE_DRAIN, "glMemoryBarrier(");
    }
    /* Deleting an object unbinds it from the current context. */
    if (cutter_has_one_timeline(cutter))
        cut_unbinding(cutter);
    cut_idle_unbinding(cutter);
}

void gl_cut_settings(const Cutter *cutter) {
    const Program *program = cutter->program;
    bool has_whole_words = true;
    if (!cutter_is_only_gl(cutter))
        return;
    for (size_t i = 0; i < program->object_count; i++)
        has_whole_words &= program->objects[i].kind != KIND_IMAGE ||
                           format_texel_size(program->objects[i].format) % 4 == 0;
    if (has_whole_words && !cutter_any_has(cutter, "glTexBufferRange("))
        cutter_cut_all_with(cutter, PHASE_IDLE, PHASE_SETUP, "PACK_ALIGNMENT");
    if (!cutter_any_has(cutter, "_SNORM"))
        cutter_cut_all_with(cutter, PHASE_IDLE, PHASE_STEPS, "glClampColor(");
    /* These need a texture to be complete. */
    if (!cutter_any_has(cutter,
                        "glCopyImageSubData|glDrawArrays(|glDispatchCompute(|eglCreateImage"))
        cutter_cut_all_with(cutter, PHASE_IDLE, PHASE_STEPS, "_FILTER, GL_NEAREST");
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
                              has(at(cutter, i), "glDraw|glDispatchCompute(|GL_REPORTS(|MakeC"));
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
            has(at(cutter, i), "glDelete|glBind|glActiveTexture|MakeC"))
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
void gl_cut_bindings_between_uploads(const Cutter *cutter) {
    for (size_t i = cutter->recorder->once.count + 1; i < cutter->all.count; i++) {
        char *target = bound_target(at(cutter, i));
        if (target && at(cutter, i)->place.phase == PHASE_SETUP &&
            has(at(cutter, i - 1), "glTexSubImage") && is_bound_already(cutter, i, target))
            cut(at(cutter, i));
        free(target);
    }
}

void gl_cut_idle_bindings(const Cutter *cutter, bool in_steps) {
    bool *bound = cutter_no_variables(cutter);
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = cutter->recorder->once.count; i < cutter->all.count; i++) {
            Statement *statement = at(cutter, i);
            char *target = bound_target(statement);
            bool may_go = target && !is_in_loop(cutter, statement) &&
                          (in_steps || statement->place.phase != PHASE_STEPS);
            /* A name's first binding makes its object. */
            bool is_idle = may_go && (pass ? is_bound_already(cutter, i, target)
                                           : has(statement, "glBindTexture(") &&
                                                 statement_uses_any(statement, bound) &&
                                                 !is_texture_binding_used(cutter, i, target));
            if (target || has(statement, "glTextureView("))
                statement_note_variables(statement, bound);
            if (is_idle)
                cut(statement);
            free(target);
        }
    }
    free(bound);
}

/* A context that is made current and given no call, or that is current already. */
void gl_cut_idle_switches(const Cutter *cutter) {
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
void gl_cut_early_polls(const Cutter *cutter) {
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
