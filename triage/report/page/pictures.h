/* Shows a mismatch's evidence: pictures of an image, and a hex window of any object. */
#pragma once

#include "oracle/explain/evidence.h"

void pictures_draw(Text *page, const Evidence *evidence);
