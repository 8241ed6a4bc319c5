/* Says what has happened to a program on its way through a bug tracker, a mail or an archive. */
#pragma once

#include "base/error.h"

#include <stddef.h>

/* False, with the cause, if the bytes are a compressed file or an archive. */
bool paste_is_unpacked(const void *bytes, size_t size, Error *error);
/* For text that the parser has refused with this error: names the stray character or the wrapped
 * line, if that is the cause. Otherwise the error stays as it is. */
void paste_explain(const void *bytes, size_t size, Error *error);
