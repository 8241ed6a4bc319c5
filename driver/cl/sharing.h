/* What cl-gl and cl-egl have in common: contexts made from GL's, acquires and releases, EGL syncs
 * made from events, and finding out which of these work. */
#pragma once

#include "driver/cl/state.h"
#include "driver/gl/state.h"

/* The call_ function of an acquire or a release. */
typedef cl_int ClTransfer(Dispatch *dispatch, cl_command_queue queue, cl_uint count,
                          const cl_mem *objects, cl_uint wait_count, const cl_event *waits,
                          cl_event *event);

/* Creates it on first use, for which the GL context is current. */
ClContext *cl_context_from_gl(Device *device, const GlContext *gl, size_t index);
/* Performs an acquire or release step. */
void cl_transfer(Lane *lane, const Operation *operation, ClTransfer *transfer);
/* Lets go of an object that GL has. The second first waits for the commands that use it. */
void cl_drop_parts(Lane *lane, uint32_t object);
void cl_withdraw(Lane *lane, uint32_t object);
/* Gives the object back if it is still acquired, and lets go of it. */
void cl_unshare(Lane *lane, uint32_t object, ClTransfer *release);
/* Waits for a release's event through an EGL sync, in the current GL context or on the host. */
void cl_wait_in_egl(Device *device, cl_event event, bool on_host);

/* A trial of a bridge, in the current GL context. It compares no data: wrong data is a finding, and
 * no reason to turn a bridge off. */
typedef struct {
    Device *device;
    Dispatch *dispatch;
    ClContext *context;
    ClTransfer *acquire, *release;
    cl_mem object;
    cl_event linked;   /* made from a fence, for the acquire to wait for; may be NULL */
    cl_event released; /* of the last release */
} ClProbe;

/* A complete, small texture that GL has finished making. The caller deletes it. */
GLuint cl_probe_texture(const ClProbe *probe, Format format, uint8_t last_level);
/* Fails the dispatcher unless the object has that format. */
void cl_probe_check_format(const ClProbe *probe, Format format);
/* Acquires and releases the object, and flushes. */
void cl_probe_pass(ClProbe *probe);
/* Waits for the pass and drops its events. The dispatcher stays as it is. */
void cl_probe_settle(ClProbe *probe);
/* The ability of EGL to wait for a release of the object, if it has that. */
AbilitySet cl_probe_egl_sync(ClProbe *probe);
