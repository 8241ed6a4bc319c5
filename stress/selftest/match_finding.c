#include "stress/selftest/match_finding.h"

#include "base/memory.h"
#include "program/frames.h"

const char *const match_names[MATCH_COUNT] = {"unrelated", "elsewhere", "step", "hazard",
                                              "hand-off"};

/* Steps count from 1 here, as in a finding. */
static const Step *step_at(const Program *program, uint32_t number) {
    return number && number <= program->step_count ? &program->steps[number - 1] : NULL;
}

static bool is_on_the_way(const Finding *finding, const Program *program, uint32_t struck) {
    const Step *one = step_at(program, finding->step);
    const Step *other = step_at(program, finding->other_step);
    uint8_t timeline = step_at(program, struck)->timeline;
    return finding->race && one && other && struck > MIN(finding->step, finding->other_step) &&
           struck < MAX(finding->step, finding->other_step) &&
           (timeline == one->timeline || timeline == other->timeline);
}

static bool writes_in_a_shader(const Step *step) {
    return action_has(step->action, TRAIT_SHADER_WRITE);
}

/* A barrier is no wait, so no finding names one. It fits the steps whose hazard it is there for. */
static bool barrier_guards(const Program *program, uint32_t struck, uint32_t number) {
    const Step *barrier = step_at(program, struck);
    const Step *named = step_at(program, number);
    if (barrier->action != GL_BARRIER || !named || !action_is_access(named->action))
        return false;
    for (uint32_t i = 1; i <= program->step_count; i++) {
        const Step *other = step_at(program, i);
        if ((i < struck) != (number < struck) && action_is_access(other->action) &&
            step_conflicts(named, other) &&
            ((writes_in_a_shader(named) && named->timeline == barrier->timeline) ||
             (writes_in_a_shader(other) && other->timeline == barrier->timeline)))
            return true;
    }
    return false;
}

static bool uses_what_was_handed_over(const Program *program, const Step *named,
                                      const Step *struck) {
    if (!named || !action_transfers_ownership(struck->action))
        return false;
    for (uint32_t object = 0; object < program->object_count; object++)
        if (frame_of(program, object) == struck->target.object && step_touches(named, object))
            return true;
    return false;
}

static Match match_at(const Fault *fault, const Finding *finding, const Program *program,
                      uint32_t struck) {
    if (finding->kind != (fault->harm == HARM_ERROR ? FINDING_ERROR : FINDING_MISMATCH))
        return MATCH_ELSEWHERE;
    if (struck == finding->step || struck == finding->other_step || struck == finding->wait_step)
        return MATCH_STEP;
    if (fault->harm == HARM_ORDER && is_on_the_way(finding, program, struck))
        return MATCH_HAZARD;
    if (fault->harm == HARM_ORDER && barrier_guards(program, struck, finding->step))
        return MATCH_HAZARD;
    /* Where the hand-off is only late, the finding must be a race and name it as above. */
    if ((fault->harm == HARM_DATA || finding->serial) &&
        uses_what_was_handed_over(program, step_at(program, finding->step),
                                  step_at(program, struck)))
        return MATCH_HAND_OFF;
    return MATCH_ELSEWHERE;
}

/* An error that leaves a worker unusable gets its serial run in another. */
static bool has_fired(const InjectionLog *injections, const Finding *finding, uint32_t step) {
    return injection_log_has(injections, finding->serial, step) ||
           (finding->kind == FINDING_ERROR && injection_log_has(injections, false, step));
}

Match match_judge(const Fault *fault, const InjectionLog *injections, const Finding *finding,
                  const Program *program) {
    Match best = MATCH_UNRELATED;
    for (uint32_t step = 0; step < program->step_count && best != MATCH_STEP; step++) {
        if (!has_fired(injections, finding, step))
            continue;
        Match match = match_at(fault, finding, program, step + 1);
        if (match == MATCH_STEP || !match_catches(best))
            best = match;
    }
    return best;
}
