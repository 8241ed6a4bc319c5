/* A trigger in words that a driver's engineer knows. Everything here is appended to `text`, with no
 * line end. */
#pragma once

#include "base/dir.h"
#include "generator/filter/trigger.h"

/* A noun phrase that can follow "with" and "without", as in "a sub-buffer". `api` is the call's. */
void wording_attribute(Attribute attribute, Api api, Text *text);
/* What is wrong with an invalid call, as such a phrase. */
void wording_breach(Breach breach, Api api, Text *text);
/* Adds a phrase for each attribute, the most unusual first. The caller frees them. */
void wording_list_attributes(AttributeSet set, Api api, Names *phrases);
/* As in "a, b and c", with this word before the last. */
void wording_join(const Names *phrases, const char *conjunction, Text *text);
/* As in "glBlitFramebuffer or glReadPixels, with a texture view as the source". `written` is the
 * text that the term was read from. */
void wording_term(const Term *term, const char *written, Api api, Text *text);
/* For a word of fit_print_extent, such as "levels". */
const char *wording_extent(const char *word);
/* As in "a 4x2 2D image of RG8_SNORM". */
void wording_object(const Object *object, Text *text);
