#include "oracle/model/fast_forward.h"

#include "base/memory.h"

#include <stdlib.h>

/* Settling takes three passes over each region, so a shorter run is cheaper step by step. */
enum { LEAST_WRITES = 16, CELLS_IN_AN_OBJECT = 2 };

/* A region, which holds what `origin` held when the run began, with `sum` added to each element. */
typedef struct Cell {
    Region region;
    const struct Cell *origin;
    uint64_t sum;
    uint32_t width; /* of those elements, or 0 if nothing has been added */
} Cell;

static bool is_foldable(const Step *step) {
    return step_has_source(step) && !step->source.view && !step->target.view &&
           !action_samples(step->action) &&
           (actions[step->action].verb == VERB_COPY ||
            (step->kernel == KERNEL_ADD && step->number != NUMBER_FLOAT));
}

/* NULL if the region is neither one of its object's cells nor clear of them all. */
static Cell *cell_for(Cell *cells, Region region) {
    Cell *own = cells + (size_t)region.object * CELLS_IN_AN_OBJECT;
    for (Cell *cell = own; cell < own + CELLS_IN_AN_OBJECT; cell++) {
        if (!cell->origin)
            *cell = (Cell){region, cell};
        if (region_equal(cell->region, region))
            return cell;
        if (region_overlaps(cell->region, region))
            return NULL;
    }
    return NULL;
}

static bool fold_step(const Program *program, Cell *cells, const Step *step) {
    const Cell *source = is_foldable(step) ? cell_for(cells, step->source) : NULL;
    Cell *target = source ? cell_for(cells, step->target) : NULL;
    if (!target)
        return false;
    Cell result = *source;
    if (actions[step->action].verb == VERB_LAUNCH) {
        result.width = step_operand_size(program, step);
        result.sum += step->amount;
    }
    if (source->width && source->width != result.width)
        return false;
    result.region = target->region;
    *target = result;
    return true;
}

static void settle(Contents *contents, const Cell *cells, size_t count) {
    const Program *program = contents->program;
    uint8_t **results = memory_zeroed(count, sizeof *results);
    for (size_t i = 0; i < count; i++) {
        const Cell *cell = &cells[i];
        if (!cell->origin || (cell->origin == cell && !cell->width))
            continue;
        Region from = cell->origin->region;
        size_t size = region_size(program, from);
        results[i] = memory_uninitialized(size);
        contents_pack(program, from, contents->objects[from.object], results[i]);
        if (cell->width)
            contents_run_kernel(KERNEL_ADD, cell->sum, cell->width, results[i], size);
    }
    for (size_t i = 0; i < count; i++) {
        if (results[i])
            contents_unpack(program, cells[i].region, results[i],
                            contents->objects[cells[i].region.object]);
        free(results[i]);
    }
    free(results);
}

/* Returns where the run that starts at `first` ends. It has been applied if `*folded` is set. */
static size_t fold_run(Contents *contents, const Plan *plan, size_t first, size_t end,
                       bool *folded) {
    size_t count = plan->program->object_count * CELLS_IN_AN_OBJECT;
    Cell *cells = memory_zeroed(count, sizeof *cells);
    size_t writes = 0;
    size_t next = first;
    for (; next < end; next++) {
        const Step *step = &plan->operations[next].step;
        if (action_writes(step->action) && !fold_step(plan->program, cells, step))
            break;
        writes += action_writes(step->action);
    }
    *folded = writes >= LEAST_WRITES;
    if (*folded)
        settle(contents, cells, count);
    free(cells);
    return next;
}

size_t fast_forward_apply(Contents *contents, const Plan *plan, size_t first, size_t end) {
    size_t count = 0;
    while (first < end) {
        bool folded = false;
        size_t next = contents->slacks || end - first < LEAST_WRITES
                          ? end
                          : fold_run(contents, plan, first, end, &folded);
        count += folded ? next - first : 0;
        if (folded)
            first = next;
        else
            for (next = MIN(next + LEAST_WRITES, end); first < next; first++)
                contents_apply(contents, &plan->operations[first], NULL);
    }
    return count;
}
