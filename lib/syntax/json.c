#include "syntax/json.h"

#include "base/text.h"

json_t *json_make_text(const char *bytes)
{
	AUTO_FREE char *text = text_escape(bytes);

	return json_string(text);
}

json_t *json_make_number(double value)
{
	if (!isfinite(value))
		return json_null();
	return value == floor(value) && fabs(value) < 0x1p63 ? json_integer((json_int_t)value) : json_real(value);
}

json_t *json_make_count(wide_sum count)
{
	return count <= INT64_MAX ? json_integer((json_int_t)count) : json_real((double)count);
}

static double find_largest_real(json_t *value)
{
	if (json_is_real(value))
		return fabs(json_real_value(value));
	double largest = 0;
	const char *key;
	json_t *child;

	for (size_t i = 0, count = json_array_size(value); i < count; i++)
		largest = fmax(largest, find_largest_real(json_array_get(value, i)));
	json_object_foreach(value, key, child)
		largest = fmax(largest, find_largest_real(child));
	return largest;
}

/* jansson writes a token at a time, and fwrite() would lock the stream for each. */
static int write_token(const char *bytes, size_t size, void *out)
{
	return fwrite_unlocked(bytes, 1, size, out) == size ? 0 : -1;
}

size_t json_choose_dump_flags(json_t *value)
{
	/* With 15 digits 1000.1 does not come out as 1000.1000000000001, but past 10^12 they lose the nanoseconds. */
	const double largest = find_largest_real(value);
	const size_t digits = largest < 1e12 ? 15 : largest < 1e13 ? 16 : 17;

	return JSON_REAL_PRECISION(digits) | JSON_ENCODE_ANY;
}

void json_write_value(json_t *value, FILE *out)
{
	json_dump_callback(value, write_token, out, json_choose_dump_flags(value));
}

void json_write_line(json_t *value, FILE *out)
{
	json_write_value(value, out);
	fputc('\n', out);
}

void json_write_key(const char *key, bool is_first, FILE *out)
{
	json_auto_t *name = json_string_nocheck(key);

	fputs(is_first ? "{" : ", ", out);
	json_write_value(name, out);
	fputs(": ", out);
}
