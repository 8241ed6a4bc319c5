#include "driver/backend/backend.h"

const Backend *const backends[API_COUNT] = {
#define API(name, ...) &backend_##name,
#include "program/apis.def"
};

const BridgeBackend *const bridge_backends[BRIDGE_COUNT] = {
#define BRIDGE(name, ...) &bridge_##name,
#include "program/bridges.def"
};

/* Importers in other APIs first: they may stand on the EGLImage, which gl-gl's siblings have too.
 */
void lane_withdraw(Lane *lane, uint32_t object) {
    for (Bridge bridge = BRIDGE_COUNT; bridge-- > 0;)
        if (object_has(&lane->program->objects[object], bridge) && !lane->dispatch->failed &&
            bridge_backends[bridge]->withdraw)
            bridge_backends[bridge]->withdraw(lane, object);
}

void lane_share_anew(Lane *lane, uint32_t object) {
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        const BridgeBackend *backend = bridge_backends[bridge];
        if (!object_has(&lane->program->objects[object], bridge) || lane->dispatch->failed)
            continue;
        if (backend->create)
            backend->create(lane, object);
        if (backend->export_object)
            (backend->import_anew ?: backend->import_object)(lane, object,
                                                             backend->export_object(lane, object));
    }
}

size_t lane_rank(const Lane *lane, uint8_t timeline) {
    size_t rank = 0;
    for (size_t i = 0; i < timeline; i++)
        rank += program_same_context(lane->program, i, timeline);
    return rank;
}

LaunchArguments lane_launch_arguments(const Lane *lane, const Step *launch) {
    uint32_t operand_size = step_operand_size(lane->program, launch);
    uint32_t unit = step_has_element(launch) ? step_vector_size(launch) : 1;
    return (LaunchArguments){
        .source_x = (int32_t)(launch->source.x / unit),
        .source_y = (int32_t)launch->source.y,
        .target_x = (int32_t)(launch->target.x / unit),
        .target_y = (int32_t)launch->target.y,
        .width = (int32_t)(launch->target.width / unit),
        .height = (int32_t)launch->target.height,
        .is_xor = launch->kernel == KERNEL_XOR,
        .constant = launch->amount,
        .mask = (uint32_t)(UINT64_MAX >> (64 - 8 * operand_size)),
        .operand_size = operand_size,
        .texel_size = lane_surface(lane, launch->target).texel,
        .excess = launch->excess,
    };
}

bool lane_stalls_by(const Lane *lane, uint8_t timeline, Action stall) {
    const Program *program = lane->program;
    if (!lane->plan->has_stalls)
        return false;
    for (size_t i = 0; i < program->step_count; i++)
        if (program->steps[i].action == stall && program->steps[i].timeline == timeline)
            return true;
    return false;
}
