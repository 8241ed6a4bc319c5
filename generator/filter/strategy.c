#include "generator/filter/strategy.h"

#include "generator/generate.h"
#include "generator/mutate.h"

/* Of eight mutations, how many are of each kind. Small edits search around a program, which is what
 * a driver's own coverage rewards; but they mostly run again what has run before, so most programs
 * are steered towards rare features. Both keep the declarations, so some start from new ones. */
enum { EDITS = 1, NEW_DECLARATIONS = 4, KINDS = 8 };
/* Descendants of descendants go further afield, but soon lose what the origin was about. */
enum { DESCENDANT_ONE_IN = 4 };

static bool breed_nearby(const Stock *stock, const Attempt *attempt, Program *program) {
    bool descends =
        stock->parent && !stock->blind && random_one_in(attempt->random, DESCENDANT_ONE_IN);
    program_copy(program, descends ? stock->parent : stock->origin);
    if (mutate_nearby(program, attempt->capabilities, random_next(attempt->random)))
        return true;
    program_free(program);
    return false;
}

bool breed(void *context, const Attempt *attempt, Program *program) {
    const Stock *stock = context;
    Random *random = attempt->random;
    if (stock->origin)
        return breed_nearby(stock, attempt, program);
    if (stock->blind) {
        generate_from_seed(random_next(random), attempt->capabilities, program);
        return true;
    }
    uint32_t kind = random_below(random, KINDS);
    if (kind >= KINDS - NEW_DECLARATIONS || !stock->parent)
        filter_declare(attempt, program);
    else
        program_copy(program, stock->parent);
    if (kind < EDITS && program->step_count)
        mutate(program, attempt->capabilities, random_next(random));
    else
        mutate_towards(program, attempt->capabilities, stock->hits, random_next(random));
    return true;
}
