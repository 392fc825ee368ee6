#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_format(struct error *error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(error->text, sizeof error->text, format, arguments);
	va_end(arguments);
}

void error_add_prefix(struct error *error, const char *format, ...)
{
	const struct error cause = *error;
	va_list arguments;

	va_start(arguments, format);
	const size_t length = (size_t)vsnprintf(error->text, sizeof error->text, format, arguments);
	va_end(arguments);
	if (length < sizeof error->text)
		snprintf(error->text + length, sizeof error->text - length, "%s", cause.text);
}
