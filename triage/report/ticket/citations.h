/* Where the specifications say what a finding relies on. */
#pragma once

/* As in "OpenGL 4.6, section 5.3.1". NULL if there is no source to name. */
const char *citation_of_rule(const char *id);
const char *citation_of_call(const char *call);
