/* libFuzzer writes corpus files in place and ignores errors, so a kill or a full disk would leave
 * half of one. The worker is linked with --wrap for fopen and unlink, which brings them here. */
#pragma once

#include "runner/ipc/shared_memory.h"

/* From now on they go whole into the request's workspace, from which the supervisor moves them. */
void corpus_files_divert(SharedState *ipc);
