#include "syntax/markup.h"

#include <stdarg.h>
#include <string.h>

static void write_escaped_text(FILE *out, const char *text)
{
	for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
		if (*at < ' ' || *at == 0x7f)
			fprintf(out, "\\x%02x", *at);
		else if (strchr("<>&\"'", *at))
			fprintf(out, "&#%u;", *at);
		else
			fputc(*at, out);
	}
}

void markup_printf(FILE *out, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	for (const char *at; (at = strchr(format, '%'));) {
		const int length = 2 + (int)strspn(at + 1, "+-.0123456789z");
		char one[16];

		fwrite(format, 1, (size_t)(at - format), out);
		snprintf(one, sizeof one, "%.*s", length, at);
		format = at + length;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral" /* a part of a format that the compiler has checked */
		/* NOLINTBEGIN(bugprone-branch-clone): the types differ */
		if (format[-1] == '%')
			fputc('%', out);
		else if (format[-1] == 's')
			write_escaped_text(out, va_arg(arguments, const char *));
		else if (format[-1] == 'f' || format[-1] == 'g')
			fprintf(out, one, va_arg(arguments, double));
		else if (format[-2] == 'z')
			fprintf(out, one, va_arg(arguments, size_t));
		else
			fprintf(out, one, va_arg(arguments, int));
		/* NOLINTEND(bugprone-branch-clone) */
#pragma GCC diagnostic pop
	}
	fputs(format, out);
	va_end(arguments);
}

void markup_write_url(FILE *out, const char *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		const unsigned char byte = (unsigned char)bytes[i];

		if (byte < ' ' || byte > '~' || strchr("\"#%&<>?\\", byte))
			fprintf(out, "%%%02X", byte);
		else
			fputc_unlocked(byte, out);
	}
}
