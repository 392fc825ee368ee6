/* jansson takes 30 ns for a byte of numbers. So each container that has only numbers is built here, and jansson gets
 * the rest of the text, with the placeholder [INDEX] for it. What is unusual in any way is left to jansson. */
#include "syntax/json_outline.h"

#include "base/number.h"
#include "syntax/json.h"

#include <string.h>

/* With these limits a number overflows neither an integer nor a double, which jansson would refuse. */
static constexpr ptrdiff_t MAX_INTEGER_DIGITS = 18;
static constexpr ptrdiff_t MAX_EXPONENT_DIGITS = 2;
static constexpr ptrdiff_t MAX_NUMBER_LENGTH = 32;

static constexpr size_t NUMBER_MARGIN = 16; /* see number_parse() */

static const char *skip_digits(const char *at)
{
	while (*at >= '0' && *at <= '9')
		at++;
	return at;
}

/* The end of the number at `at`, or nullptr if there is none within the limits above. */
static inline const char *skip_number(const char *at, bool *is_integer)
{
	const char *digits = at + (*at == '-'), *end = *digits == '0' ? digits + 1 : skip_digits(digits);
	const char *integer_end = end;

	if (end == digits || end - digits > MAX_INTEGER_DIGITS)
		return nullptr;
	if (*end == '.' && end[1] >= '0' && end[1] <= '9')
		end = skip_digits(end + 1);
	if (*end == 'e' || *end == 'E') {
		digits = end + 1 + (end[1] == '+' || end[1] == '-');
		end = skip_digits(digits);
		if (end == digits || end - digits > MAX_EXPONENT_DIGITS)
			return nullptr;
	}
	*is_integer = end == integer_end;
	return end - at <= MAX_NUMBER_LENGTH ? end : nullptr;
}

/* Reads a number or null at `*at`, and moves past it. Returns nullptr if there is neither. */
static json_t *read_number(const char **at)
{
	char buffer[MAX_NUMBER_LENGTH + 2 * NUMBER_MARGIN] = {}, *copy = buffer + NUMBER_MARGIN;
	const char *start = *at;
	bool is_integer;
	const char *end = skip_number(start, &is_integer);
	int64_t integer;
	double real;

	if (!end && strncmp(start, "null", strlen("null")) == 0) {
		*at += strlen("null");
		return json_null();
	}
	if (!end)
		return nullptr;
	memcpy(copy, start, (size_t)(end - start));
	*at = end;
	if (is_integer)
		return number_parse_integer(copy, &integer) ? json_integer(integer) : nullptr;
	return number_parse(copy, &real) ? json_real(real) : nullptr;
}

/* Each of the next two reads the container at `*at` and moves past it; or returns nullptr, with `*at` unchanged. */

static json_t *read_array(const char **at, bool is_complete)
{
	json_auto_t *array = json_array();
	const char *next = *at;

	do {
		next = json_text_skip_blanks(next + 1);
		const char *end = is_complete || !json_array_size(array) ? nullptr : skip_number(next, &(bool){});
		json_t *number = end ? nullptr : read_number(&next);

		if (!end && !number)
			return nullptr;
		if (number && (is_complete || !json_array_size(array)))
			json_array_append(array, number);
		json_decref(number);
		next = json_text_skip_blanks(end ? end : next);
	} while (*next == ',');
	if (*next != ']')
		return nullptr;
	*at = next + 1;
	return json_incref(array);
}

static json_t *read_object(const char **at)
{
	json_auto_t *object = json_object();
	const char *next = *at;
	size_t member_count = 0;

	do {
		const char *quote = json_text_skip_blanks(next + 1), *key = quote + 1, *key_end = key;

		if (*quote != '"')
			return nullptr;
		while (*key_end >= ' ' && *key_end <= '~' && *key_end != '"' && *key_end != '\\')
			key_end++;
		if (*key_end != '"' || *(next = json_text_skip_blanks(key_end + 1)) != ':')
			return nullptr;
		next = json_text_skip_blanks(next + 1);
		if (json_object_setn_new_nocheck(object, key, (size_t)(key_end - key), read_number(&next)) < 0)
			return nullptr;
		member_count++;
		next = json_text_skip_blanks(next);
	} while (*next == ',');
	if (*next != '}' || json_object_size(object) < member_count) /* a duplicate key */
		return nullptr;
	*at = next + 1;
	return json_incref(object);
}

static bool is_complete_array(const char *start, const char *array, const char *const *complete_keys)
{
	while (complete_keys && *complete_keys && !json_text_follows_key(start, array, *complete_keys))
		complete_keys++;
	return !complete_keys || *complete_keys;
}

/* Appends `text` to `rest`, with a placeholder for each container that is appended to `containers`. False if the text
 * has a NUL, or an array that would be taken for a placeholder. */
static bool extract_containers(struct json_text *rest, json_t *containers, const struct json_text *text,
                               const char *const *complete_keys)
{
	const char *copied = text->items;

	if (strlen(copied) < text->count)
		return false;
	for (const char *at = text->items + 1; *(at += strcspn(at, "\"[{"));) {
		const char *start = at;

		if (*at == '"') {
			at = json_text_skip_string(at);
			continue;
		}
		json_t *container = *at == '{' ? read_object(&at)
		                               : read_array(&at, is_complete_array(text->items, at, complete_keys));
		char placeholder[NUMBER_BUFFER_SIZE + 2] = "[", *end;

		if (!container) {
			at = json_text_skip_blanks(at + 1);
			if (*start == '[' && (*at == '-' || skip_digits(at) > at) && at[strcspn(at, ",]")] == ']')
				return false;
			continue;
		}
		end = stpcpy(number_format_integer(placeholder + 1, json_array_size(containers)), "]");
		json_array_append_new(containers, container);
		json_text_append(rest, copied, (size_t)(start - copied));
		json_text_append(rest, placeholder, (size_t)(end - placeholder));
		copied = at;
	}
	json_text_append(rest, copied, (size_t)(text->items + text->count - copied));
	return true;
}

/* Returns the container that `value` is the placeholder for; else nullptr, after replacing those inside `value`. */
static json_t *restore_containers(json_t *value, const json_t *containers)
{
	json_t *container;

	if (!json_is_object(value) && !json_is_array(value))
		return nullptr;
	if (json_array_size(value) == 1 && json_is_integer(json_array_get(value, 0)))
		return json_array_get(containers, (size_t)json_integer_value(json_array_get(value, 0)));
	for (size_t i = 0; i < json_array_size(value); i++)
		if ((container = restore_containers(json_array_get(value, i), containers)))
			json_array_set(value, i, container);
	for (void *member = json_object_iter(value); member; member = json_object_iter_next(value, member))
		if ((container = restore_containers(json_object_iter_value(member), containers)))
			json_object_iter_set(value, member, container);
	return nullptr;
}

json_t *json_parse_outline(const struct json_text *text, const char *const *complete_keys)
{
	[[gnu::cleanup(json_text_free)]] struct json_text rest = {};
	json_auto_t *containers = json_array();

	if (*text->items != '{' || !extract_containers(&rest, containers, text, complete_keys))
		return nullptr;
	json_t *outline = json_loadb(rest.items, rest.count, JSON_REJECT_DUPLICATES, nullptr);

	restore_containers(outline, containers);
	return outline;
}
