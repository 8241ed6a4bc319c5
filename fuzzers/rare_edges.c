#include "fuzzers/rare_edges.h"

#include "generator/mutate.h"

/* A given access in a given place takes some hundreds of edits to hit. After that a lead is
 * dropped, so a driver whose coverage has levelled off costs the model's features nothing. */
enum { WORN_OUT = 2000 };
enum { MAX_LEADS = 256 };

typedef struct {
    Program program;
    Edges edges;
    uint32_t wear; /* its turns, and the runs of any program that took its edges */
} Lead;

static Lead leads[MAX_LEADS];
static size_t count;

static void drop(Lead *lead) {
    program_free(&lead->program);
    *lead = leads[--count];
}

static Lead *find_by_wear(bool most) {
    Lead *found = leads;
    for (Lead *lead = leads; lead < leads + count; lead++)
        if ((lead->wear > found->wear) == most)
            found = lead;
    return found;
}

static bool can_lead(const Program *program) {
    return program->step_count && mutate_can_take(program);
}

void rare_edges_add(const Program *program, const Edges *edges) {
    if (!can_lead(program))
        return;
    if (count == MAX_LEADS)
        drop(find_by_wear(true));
    leads[count] = (Lead){.edges = *edges};
    program_copy(&leads[count++].program, program);
}

static bool were_taken(const Edges *edges) {
    for (size_t i = 0; i < edges->count; i++)
        if (!*edges->counters[i])
            return false;
    return true;
}

void rare_edges_note_run(const Program *program) {
    for (size_t i = count; i-- > 0;) {
        Lead *lead = &leads[i];
        bool taken = were_taken(&lead->edges);
        lead->wear += taken;
        if (lead->wear >= WORN_OUT) {
            drop(lead);
        } else if (taken && program && program->step_count < lead->program.step_count &&
                   can_lead(program)) {
            program_free(&lead->program);
            program_copy(&lead->program, program);
        }
    }
}

bool rare_edges_is_open(void) {
    return count > 0;
}

bool rare_edges_breed(void *context __attribute__((unused)), const Attempt *attempt,
                      Program *program) {
    Lead *lead = find_by_wear(false);
    lead->wear++;
    program_copy(program, &lead->program);
    if (mutate_nearby(program, attempt->capabilities, random_next(attempt->random)))
        return true;
    program_free(program);
    return false;
}
