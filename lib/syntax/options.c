#include "syntax/options.h"

#include "syntax/units.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static constexpr int HELP_COLUMN = 32;

static bool is_same_name(const char *a, const char *b, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (a[i] != b[i] && !(strchr("-_", a[i]) && strchr("-_", b[i]) && i > 1))
			return false;
	return true;
}

static bool contains_name(const char *names, const char *name, size_t length)
{
	while (names && *names) {
		const size_t listed = strcspn(names, " ");

		if (listed == length && is_same_name(names, name, length))
			return true;
		names += listed + (names[listed] != '\0');
	}
	return false;
}

static const struct option_spec *find_spec(const struct option_spec *const *specs, const char *name, size_t length)
{
	while (*specs && !contains_name((*specs)->name, name, length) &&
	       !contains_name((*specs)->aliases, name, length))
		specs++;
	return *specs;
}

static bool parse_choice(const char *choices, const char *text, int64_t *index)
{
	for (*index = 0; *choices; ++*index) {
		const size_t length = strcspn(choices, "|");

		if (length == strlen(text) && strncasecmp(choices, text, length) == 0)
			return true;
		choices += length + (choices[length] != '\0');
	}
	return false;
}

/* Returns a description of the expected value, or nullptr if the value is valid. */
static const char *parse_value(struct option_value *value)
{
	char *end;

	switch (value->spec->type) {
	case OPTION_FLAG:
		break;
	case OPTION_TEXT:
		return *value->text ? nullptr : "a value";
	case OPTION_CHOICE:
		return parse_choice(value->spec->value, value->text, &value->integer) ? nullptr : value->spec->value;
	case OPTION_COUNT:
		value->integer = strtoll(value->text, &end, 10);
		return !*end && value->integer > 0 && value->integer <= UINT32_MAX ? nullptr : "a whole number above 0";
	case OPTION_NUMBER:
		value->number = strtod(value->text, &end);
		return !*end && value->number > 0 && isfinite(value->number) ? nullptr : "a number above 0";
	case OPTION_TIME:
		return units_parse_time(value->text, &value->integer) ? nullptr : "a time such as 300ms or 1.5s";
	}
	return nullptr;
}

int options_add(struct options *options, const struct option_spec *spec, const char *text, struct error *error)
{
	struct option_value value = { .spec = spec, .text = text };
	const char *expected = parse_value(&value);

	if (expected)
		return FAIL(error, "%s takes %s, not '%s'", spec->name, expected, text);
	VECTOR_PUSH(&options->given, value);
	return 0;
}

/* Parses the option at `*at`, and advances to its value if that is the next argument. */
static int parse_option(struct options *options, const struct option_spec *const *specs, char *const **at,
                        struct error *error)
{
	const char *argument = **at;
	const size_t length = strcspn(argument, "=");
	const struct option_spec *spec = find_spec(specs, argument, length);
	const char *text = argument[length] ? argument + length + 1 : nullptr;

	if (!spec && argument[1] >= 'a' && argument[2] >= '0' && argument[2] <= '9') { /* -j4 */
		spec = find_spec(specs, argument, 2);
		text = argument + 2;
	}
	if (!spec)
		return FAIL(error, "unknown option %.*s", (int)length, argument);
	if (spec->type == OPTION_FLAG)
		return text ? FAIL(error, "%s takes no value", spec->name) : options_add(options, spec, "", error);
	if (!text)
		text = *++*at;
	return text ? options_add(options, spec, text, error)
	            : FAIL(error, "%s needs a value: %s", argument, spec->value);
}

int options_parse(struct options *options, const struct option_spec *const *specs, char *const *arguments,
                  struct error *error)
{
	bool only_operands = false;

	for (char *const *at = arguments; *at; at++) {
		if (only_operands || (*at)[0] != '-' || !(*at)[1])
			VECTOR_PUSH(&options->operands, *at);
		else if (strcmp(*at, "--") == 0)
			only_operands = true;
		else if (parse_option(options, specs, &at, error) < 0)
			return -1;
	}
	return 0;
}

const struct option_value *options_find(const struct options *options, const struct option_spec *spec)
{
	for (size_t i = options->given.count; i-- > 0;)
		if (options->given.items[i].spec == spec)
			return &options->given.items[i];
	return nullptr;
}

const char *options_get_text(const struct options *options, const struct option_spec *spec, const char *default_value)
{
	const struct option_value *value = options_find(options, spec);

	return value ? value->text : default_value;
}

int64_t options_get_integer(const struct options *options, const struct option_spec *spec, int64_t default_value)
{
	const struct option_value *value = options_find(options, spec);

	return value ? value->integer : default_value;
}

uint32_t options_get_choice(const struct options *options, const struct option_spec *spec)
{
	return (uint32_t)options_get_integer(options, spec, 0);
}

static void write_help_row(const struct option_spec *spec, FILE *out)
{
	int width = fprintf(out, "  ");

	/* The first alias is the short spelling; the manual lists the rest. */
	if (spec->aliases && spec->aliases[1] != '-')
		width += fprintf(out, "%.*s, ", (int)strcspn(spec->aliases, " "), spec->aliases);
	width += fprintf(out, "%s%s%s", spec->name, spec->value ? " " : "", spec->value ? spec->value : "");
	if (width + 2 > HELP_COLUMN) {
		fputc('\n', out);
		width = 0;
	}
	fprintf(out, "%*s%s%s\n", HELP_COLUMN - width, "", spec->help,
	        spec->flags & OPTION_REPEATABLE ? "; may be repeated" : "");
}

void options_write_help(const struct option_spec *const *specs, FILE *out)
{
	for (; *specs; specs++)
		write_help_row(*specs, out);
}

void options_free(struct options *options)
{
	free(options->given.items);
	free(options->operands.items);
	*options = (struct options){};
}
