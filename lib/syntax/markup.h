/* Escaping of text in HTML, SVG and XML. A failure to write stays in the stream. */
#pragma once

#include "base/common.h"

#include <stdio.h>

/* As fprintf(), but the format is markup and every %s stays text, in an element or a quoted attribute; a control
 * character becomes \xNN. It knows %s, %d, %u, %zu, %x, %f and %g, with flags, widths and precisions in digits. */
void markup_printf(FILE *out, const char *format, ...) PRINTF_LIKE(2, 3);

/* Writes the bytes as a part of a URL in a quoted attribute, with percent signs where need be. */
void markup_write_url(FILE *out, const char *bytes, size_t size);
