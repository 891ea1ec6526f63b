/* SPDX-License-Identifier: GPL-2.0 */
/* Names from a trace are any bytes. These keep them text. Free the strings with g_free(). */
#ifndef ADDRTRACE_TEXT_H
#define ADDRTRACE_TEXT_H

#include <jansson.h>

/*
 * For a terminal: valid UTF-8 on one line, with \xNN for each byte of what is not, of a control
 * character, and of one that is invisible or reorders text.
 */
char *text_printable(const char *text);
/* Printable, as a CSV cell that a spreadsheet will not take for a formula. */
char *text_csv(const char *text);
/* Printable, as the content or an attribute of an XML element. */
char *text_xml(const char *text);
/* Printable, as a new JSON string. */
json_t *text_json(const char *text);

#endif
