#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static constexpr size_t ESCAPE_LENGTH = sizeof "\\xNN" - 1;

char *text_copy(const char *text)
{
	return memory_require(strdup(text));
}

char *text_vformat(const char *format, va_list arguments)
{
	char *text = nullptr;

	return memory_require(vasprintf(&text, format, arguments) < 0 ? nullptr : text);
}

char *text_format(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *text = text_vformat(format, arguments);
	va_end(arguments);
	return text;
}

void text_append(char **text, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *prefix = *text, *suffix = text_vformat(format, arguments);
	va_end(arguments);
	*text = text_format("%s%s", prefix ? prefix : "", suffix);
}

bool text_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
	const size_t length = strlen(text), suffix_length = strlen(suffix);

	return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

size_t text_count_characters(const char *text)
{
	size_t count = 0;

	for (; *text; text++)
		count += (*text & 0xc0) != 0x80;
	return count;
}

char *text_trim(char *text)
{
	size_t length = strlen(text);

	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

/* The length of the UTF-8 character at `text`, or 0 if there is none. */
static size_t measure_character(const uint8_t *text)
{
	const uint8_t lead = text[0];

	if (lead < 0x80)
		return 1;
	if (lead < 0xc2 || lead > 0xf4)
		return 0;
	const uint8_t lowest = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
	const uint8_t highest = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
	const size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;

	if (text[1] < lowest || text[1] > highest)
		return 0;
	for (size_t i = 2; i < length; i++)
		if ((text[i] & 0xc0) != 0x80)
			return 0;
	return length;
}

/* The byte that an escape at `text` encodes, or 0. Only those that text_escape() writes count. */
static uint8_t parse_escape(const char *text)
{
	if (text[0] != '\\' || text[1] != 'x' || !isxdigit((unsigned char)text[2]) || !isxdigit((unsigned char)text[3]))
		return 0;
	const uint8_t byte = (uint8_t)strtoul((const char[]){ text[2], text[3], '\0' }, nullptr, 16);

	return byte >= 0x80 || byte == '\\' ? byte : 0;
}

static bool is_control(const uint8_t *text)
{
	return text[0] < ' ' || text[0] == 0x7f || (text[0] == 0xc2 && text[1] < 0xa0);
}

static char *escape_bytes(const char *bytes, bool for_display)
{
	char *text = memory_alloc(strlen(bytes) + 1, ESCAPE_LENGTH), *out = text;

	for (const uint8_t *in = (const uint8_t *)bytes; *in;) {
		const size_t length = measure_character(in);

		if (!length || (for_display ? is_control(in) : parse_escape((const char *)in) != 0)) {
			out += snprintf(out, ESCAPE_LENGTH + 1, "\\x%02x", *in++);
		} else {
			memcpy(out, in, length);
			out += length;
			in += length;
		}
	}
	return text;
}

char *text_escape(const char *bytes)
{
	return escape_bytes(bytes, false);
}

char *text_make_printable(const char *bytes)
{
	return escape_bytes(bytes, true);
}

char *text_unescape(const char *text)
{
	char *bytes = memory_alloc(strlen(text) + 1, 1);

	for (char *out = bytes; *text; out++) {
		const uint8_t byte = parse_escape(text);

		*out = (char)(byte ? byte : (uint8_t)*text);
		text += byte ? ESCAPE_LENGTH : 1;
	}
	return bytes;
}

char *text_format_list(const char *const *names, size_t count)
{
	const size_t shown = count > 4 ? 3 : count;
	char *list = text_copy(names[0]);

	for (size_t i = 1; i < shown; i++)
		text_append(&list, "%s%s", i + 1 == count ? " and " : ", ", names[i]);
	if (shown < count)
		text_append(&list, " and %zu more", count - shown);
	return list;
}
