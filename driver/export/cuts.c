/* Takes out of a dry run's statements what the short form does without. See Cut in export.h. */
#include "driver/export/cutter.h"

#include "driver/export/gl_cuts.h"
#include "program/validate.h"

#include <stdlib.h>

static size_t last_variable(const Statement *statement) {
    size_t last = SIZE_MAX;
    const char *text = statement->text;
    for (size_t index; (index = symbols_next(&text)) != SIZE_MAX;)
        last = index;
    return last;
}

/* Cuts the marked statements, unless one of them makes a handle that another statement uses. */
static bool cut_marked(const Cutter *cutter) {
    const Symbols *symbols = &cutter->recorder->symbols;
    bool *seen = cutter_no_variables(cutter);
    bool *lost = cutter_no_variables(cutter);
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
    bool *fences = cutter_no_variables(cutter);
    for (size_t i = 0; i + 1 < cutter->all.count; i++) {
        const Statement *statement = at(cutter, i);
        if (statement->place.phase != PHASE_STEPS &&
            has(statement, "clEnqueueMarkerWithWaitList(|glFenceSync(|cuEventRecord(") &&
            has(at(cutter, i + 1), "clFinish(|glFinish(|cuStreamSynchronize("))
            fences[(has(statement, "cuEvent") ? statement_first_variable
                                              : last_variable)(statement)] = true;
    }
    for (size_t i = 0; i < cutter->all.count; i++)
        cutter->marks[i] =
            at(cutter, i)->place.phase != PHASE_STEPS && statement_uses_any(at(cutter, i), fences);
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
    bool *used = cutter_no_variables(cutter);
    for (size_t i = 0; i < cutter->all.count; i++)
        if (at(cutter, i)->role != ROLE_DATA && !is_arbitrary)
            statement_note_variables(at(cutter, i), used);
    for (size_t i = 0; i < cutter->all.count; i++)
        if (at(cutter, i)->role == ROLE_DATA && !statement_uses_any(at(cutter, i), used))
            cut(at(cutter, i));
    free(used);
}

static void cut_waits(const Cutter *cutter, Phase phase) {
    if (cutter_has_one_timeline(cutter) &&
        !cutter_any_has(cutter, "GL_MAP_PERSISTENT|GL_MAP_UNSYNCHRONIZED|await_callbacks("))
        cutter_cut_all_with(cutter, phase, phase, "clFinish(|glFinish(");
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
    return !is_pending && !cutter_any_has(cutter, "NO_GL_ERROR(");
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

/* Of OpenCL. It stays if any call but its release uses it. */
static void cut_object(const Cutter *cutter, size_t making) {
    size_t made = statement_first_variable(at(cutter, making));
    for (size_t i = 0; i < cutter->all.count; i++)
        cutter->marks[i] = i == making || (has(at(cutter, i), "clRelease") &&
                                           statement_first_variable(at(cutter, i)) == made);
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
    bool *logs = cutter_no_variables(cutter);
    for (size_t i = 0; i < symbols->count; i++)
        logs[i] = symbols->items[i].is_log;
    for (size_t i = cutter->all.count; i-- > 0;) {
        if (at(cutter, i)->place.phase == PHASE_STEPS || !statement_uses_any(at(cutter, i), logs))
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
    bool is_simple = cutter_has_one_timeline(cutter) ||
                     (cutter_is_only_gl(cutter) && !plan_is_threaded(cutter->recorder->plan));
    if (is_simple && !cutter->program->measures_leaks &&
        cutter->recorder->options->runs <= MOST_RUNS &&
        validate_cost(cutter->program).memory <= MOST_BYTES)
        cutter_cut_all_with(
            cutter, PHASE_TEARDOWN, PHASE_TEARDOWN,
            "clReleaseMemObject(|glDeleteTextures(|glDeleteBuffers(|glDeleteRenderbuffers(|"
            "eglDestroyImage(");
}

static void cut_unused_state(const Cutter *cutter) {
    Recorder *recorder = cutter->recorder;
    gl_cut_unused_state(cutter);
    cut_unchecked_model(cutter);
    if (!cutter_has_one_timeline(cutter)) {
        gl_cut_bindings_between_uploads(cutter);
        return;
    }
    /* It may matter to a driver whether a texture had any data when a view was made of it. */
    if (cutter_is_only_gl(cutter) && !recorder->keeps_objects && !cutter->program->view_count)
        gl_regroup_uploads(&recorder->run);
    gl_cut_idle_bindings(cutter, recorder_cuts(recorder, CUT_GL_SETTINGS));
    cut_idle_finish(cutter);
    gl_cut_early_polls(cutter);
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
        cutter_cut_all_with(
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
        gl_cut_settings(&cutter);
    if (recorder_cuts(recorder, CUT_UNUSED_OBJECTS))
        cut_unused_objects(&cutter);
    if (recorder_cuts(recorder, CUT_CLEAN_UP))
        gl_cut_clean_up(&cutter);
    if (recorder_cuts(recorder, CUT_RELEASES))
        cut_releases(&cutter);
    if (recorder_cuts(recorder, CUT_UNUSED_STATE))
        cut_unused_state(&cutter);
    if (recorder_cuts(recorder, CUT_GL_SETTINGS) && cutter_is_only_gl(&cutter) &&
        !plan_is_threaded(recorder->plan))
        gl_cut_idle_switches(&cutter);
    cut_unused_data(&cutter, has_no_check && recorder_cuts(recorder, CUT_RANDOM_DATA));
    free(cutter.all.items);
    free(cutter.marks);
}
