#include "driver/faults/planter.h"

#include "base/memory.h"
#include "base/random.h"
#include "driver/faults/effects.h"
#include "oracle/legality/legality.h"
#include "program/queues.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static bool takes_action(const Fault *fault, Action action) {
    for (size_t i = 0; i < FAULT_ACTIONS; i++)
        if (fault->actions[i] == action)
            return true;
    return !*fault->actions && action_writes(action);
}

static bool takes_call(const Fault *fault, const Call *call, Action action) {
    for (size_t i = 0; i < FAULT_CALLS && fault->calls[i]; i++)
        if (strcmp(fault->calls[i], call->name) == 0)
            return true;
    return !*fault->calls && strcmp(actions[action].call, call->name) == 0;
}

/* A second signal of a binary semaphore must follow the wait for the first. If a fault broke that
 * order, a signal would be lost and the GPU would wait for ever (EXT-5). */
static bool signals_a_semaphore_twice(const Plan *plan) {
    bool signalled[MAX_SYNCS] = {0};
    for (size_t time = 0; time < plan->count; time++) {
        const Step *step = &plan->operations[time].step;
        if (actions[step->action].sync != SYNC_SEMAPHORE ||
            actions[step->action].verb != VERB_SIGNAL)
            continue;
        if (signalled[step->sync])
            return true;
        signalled[step->sync] = true;
    }
    return false;
}

/* An unmap that overtook its map would have PoCL use memory that it has freed. */
static bool parts_map_from_unmap(const Plan *plan, uint32_t injected) {
    uint8_t mappers[MAX_OBJECTS] = {0};
    for (uint32_t time = 0; time < plan->count; time++) {
        const Step *step = &plan->operations[time].step;
        uint8_t *mapper = &mappers[step->target.object];
        if (step->action == CL_RELEASE_HOST && time <= injected)
            *mapper = step->timeline;
        if (step->action != CL_ACQUIRE_HOST)
            continue;
        if (time >= injected && *mapper &&
            !queue_keeps_order(plan->program, *mapper, step->timeline))
            return true;
        *mapper = 0;
    }
    return false;
}

/* Another stream that joined a capture would make it fail. */
static bool is_safe(const Injection *injection) {
    return injection->fault->harm != HARM_ORDER ||
           (injection->step->churn != CHURN_GRAPH && !signals_a_semaphore_twice(injection->plan) &&
            (actions[injection->step->action].api != API_CL ||
             !parts_map_from_unmap(injection->plan, injection->time)));
}

static bool is_chance(const Injection *injection) {
    const Fault *fault = injection->fault;
    const Step *step = injection->step;
    return !injection->plan->operations[injection->time].witness &&
           takes_action(fault, step->action) && takes_call(fault, injection->call, step->action) &&
           (!fault->shared ||
            object_has(&injection->plan->program->objects[step->target.object], fault->bridge)) &&
           (!fault->when || fault->when(injection)) && is_safe(injection);
}

static bool takes_chance(const Planter *planter) {
    Random random = {random_mix(planter->seed, planter->injections->chances++)};
    return planter->certain || random_one_in(&random, planter->fault->one_in);
}

/* The step is marked first, in case the worker ends inside the effect. */
static void fire(Planter *planter, Injection *injection) {
    uint32_t step = injection->plan->operations[injection->time].index;
    _Atomic uint8_t *marks = &planter->injections->steps[injection->serial][step / 8];
    uint8_t mark = (uint8_t)(1U << step % 8);
    bool marked = atomic_fetch_or(marks, mark) & mark;
    if (planter->fault->effect(injection))
        planter->injections->fired++;
    else if (!marked)
        *marks &= (uint8_t)~mark;
}

static void try_to_inject(Planter *planter, Place place, Injection *injection) {
    bool serial = planter->breadcrumb->serial;
    const Plan *plan = planter->plan;
    if (!plan || place.operation >= plan->count)
        return;
    const Operation *operation = &plan->operations[place.operation];
    Breadcrumb breadcrumb = {0};
    Dispatch below = {.breadcrumb = &breadcrumb, .clean_ups = 1};
    injection->plan = plan;
    injection->serial = serial;
    injection->time = place.operation;
    injection->step = &operation->step;
    injection->memory = planter->memory;
    injection->below = &below;
    if (is_chance(injection) && takes_chance(planter))
        fire(planter, injection);
    injection->below = NULL;
}

static Word intercept(Dispatch *dispatch, const Call *call, Word *arguments) {
    Planter *first = dispatch->intercept_context;
    Injection injection = {
        .call = call, .arguments = arguments, .is_concurrent = first->in_driver++ > 0};
    Place place = dispatch->breadcrumb->place;
    for (Planter *planter = first; planter && !injection.answered; planter = planter->next) {
        injection.fault = planter->fault;
        /* A driver refuses an invalid call before it gets to where most faults are. */
        if (place.phase == PHASE_STEPS && planter->fault->invalid == (dispatch->refusal != NULL))
            try_to_inject(planter, place, &injection);
        else if (place.phase > PHASE_STEPS && planter->fault->harm == HARM_ORDER)
            cuda_drain_wrong_streams(call);
    }
    Word result = injection.answered ? injection.result : call->invoke(arguments);
    first->in_driver--;
    return result;
}

void fault_plant(const Fault *fault, Selection *selection) {
    selection->planted[selection->planted_count++] = (uint32_t)(fault - faults);
}

void planter_attach(Planter *planter, Dispatch *dispatch) {
    dispatch->intercept = intercept;
    dispatch->intercept_context = planter;
    for (; planter; planter = planter->next)
        planter->breadcrumb = dispatch->breadcrumb;
}

void planter_watch(Planter *planter, const Plan *plan) {
    for (; planter; planter = planter->next) {
        InjectionLog *log = planter->injections;
        planter->plan = plan;
        for (size_t i = 0; i * 8 < plan->program->step_count; i++)
            log->steps[false][i] = log->steps[true][i] = 0;
    }
}

static void note_need(void *error, uint32_t line __attribute__((unused)), const char *need) {
    error_set(error, 0, "it needs %s", need);
}

static bool read_directed(const char *body, Profile profile, Program *program, Error *error) {
    char *text =
        string_format("fencepost 1\ncheck end\nprofile %s\n%send\n", profile_names[profile], body);
    bool legal = legality_parse(text, strlen(text), program, error);
    free(text);
    return legal;
}

/* The first obstacle is the one to tell of. */
bool fault_read_program(const char *body, const Capabilities *capabilities, Program *program,
                        Error *error) {
    Error later;
    for (Profile profile = 0; profile < PROFILE_COUNT; profile++, error = &later) {
        if (read_directed(body, profile, program, error) &&
            capabilities_suffice(capabilities, program, note_need, error))
            return true;
        program_free(program);
    }
    return false;
}

bool fault_directed(const Fault *fault, const Capabilities *capabilities, Program *program,
                    Error *error) {
    return fault_read_program(fault->directed, capabilities, program, error) ||
           (fault->instead &&
            fault_read_program(fault->instead, capabilities, program, &(Error){0}));
}
