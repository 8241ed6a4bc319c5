/* Asks GL how large a texture is, and fails the dispatcher unless that is what was made. A sibling
 * or a view takes its size from another texture, and could take it from the wrong one or the wrong
 * level.
 */
#include "driver/dispatch/script.h"
#include "driver/gl/state.h"

#include <stdio.h>

static void expect(Dispatch *dispatch, GlImage image, GLenum name, const char *spelled,
                   uint32_t wanted) {
    char error[sizeof dispatch->failure.error];
    char detail[sizeof error];
    GLint value = 0;
    if (dispatch->script) {
        script_line(dispatch, "GL_REPORTS($n, $n, $s, $n);", gl_face_target(image), image.level,
                    spelled, wanted);
        return;
    }
    call_glGetTexLevelParameteriv(dispatch, gl_face_target(image), image.level, name, &value);
    if (value == (GLint)wanted)
        return;
    /* A texture that could not be made has no size, and then the error says more. */
    call_glGetError(dispatch);
    snprintf(error, sizeof error, "a wrong %s", spelled);
    snprintf(detail, sizeof detail, "It is %d, and not %u.", value, wanted);
    dispatch_fail(dispatch, "glGetTexLevelParameteriv", error, detail);
}

static void expect_size(Lane *lane, uint8_t timeline, Region whole) {
    Surface surface = lane_surface(lane, whole);
    GlImage image = gl_image_at(lane, timeline, whole);
    gl_enter(lane, timeline);
    gl_bind_image(lane->dispatch, image);
    expect(lane->dispatch, image, GL_TEXTURE_WIDTH, "GL_TEXTURE_WIDTH", surface.width);
    if (!shapes[surface.shape].is_flat)
        expect(lane->dispatch, image, GL_TEXTURE_HEIGHT, "GL_TEXTURE_HEIGHT", surface.height);
}

void gl_check_queries(Lane *lane, Region whole) {
    const Program *program = lane->program;
    const Object *object = lane_object(lane, whole);
    unsigned asked = 0;
    if (whole.view)
        expect_size(lane, object->home[API_GL], whole);
    whole.level = object->layout.shared_level;
    for (uint8_t i = 0; !whole.view && i < (uint8_t)program->timeline_count; i++) {
        unsigned group = 1U << program->timelines[i].context;
        if (lane->gl->contexts[i] && timeline_has_sibling(program, i, object) && !(asked & group)) {
            expect_size(lane, i, whole);
            asked |= group;
        }
    }
}
