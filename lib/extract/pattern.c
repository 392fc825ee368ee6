#include "extract/pattern.h"

#include "base/text.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#define NUMBER_PLACEHOLDER "{number}"
/* The group is atomic, so "1,234.5" never matches partially. The loop is possessive, because otherwise each element of
 * a comma-separated list would use space on the JIT stack. */
#define NUMBER_PATTERN                                                                                                 \
	"(?>[-+]?(?:\\d+|(?=[.,]\\d))(?:(?:[.,']|\\xc2\\xa0|\\xe2\\x80[\\xaf\\x89\\x99])\\d+)*+"                       \
	"(?:\\.?[eEdD][-+]?\\d+)?)"

/* Work counts pattern steps and bytes traversed. MAX_WORK_BUDGET corresponds to about half a second. */
static constexpr int64_t MAX_WORK_BUDGET = 100000000;
static constexpr int64_t WORK_PER_BYTE = 1000;
static constexpr int64_t WORK_PER_STEP = 2;
static constexpr uint32_t MATCH_LIMIT = 1000000000;

struct pattern {
	const struct yaml_tree *node;
	pcre2_code *code;
	pcre2_match_data *match;
	pcre2_match_context *context;
	enum { ENGINE_UNSELECTED, ENGINE_JIT, ENGINE_INTERPRETER } engine;
	const char *subject;
	const size_t *offsets;
	const uint8_t *names; /* each entry is the number of a group in two bytes, then its name */
	uint32_t name_count, name_size;
	int64_t work_budget;
	size_t position;
};

/* PCRE2 resets its match limit at each start position, so that limit does not bound the total work. */
static int count_work(pcre2_callout_block *block, void *data)
{
	struct pattern *pattern = data;

	pattern->work_budget -= WORK_PER_STEP + llabs((int64_t)block->current_position - (int64_t)pattern->position);
	pattern->position = block->current_position;
	return pattern->work_budget < 0 ? PCRE2_ERROR_MATCHLIMIT : 0;
}

/* One stack per pattern would exhaust a limited address space. */
static pcre2_jit_stack *get_shared_stack(void *)
{
	static thread_local pcre2_jit_stack *stack;

	if (!stack)
		stack = pcre2_jit_stack_create(32 * KIB, 16 * MIB, nullptr);
	return stack;
}

static char *expand_placeholders(const char *text)
{
	char *expanded = memory_alloc(strlen(text) / strlen(NUMBER_PLACEHOLDER) + 1, sizeof NUMBER_PATTERN),
	     *out = expanded;

	while (*text) {
		if (text_starts_with(text, NUMBER_PLACEHOLDER)) {
			out = stpcpy(out, NUMBER_PATTERN);
			text += strlen(NUMBER_PLACEHOLDER);
		} else {
			*out++ = *text++;
		}
	}
	return expanded;
}

struct pattern *pattern_new(const struct yaml_tree *node, bool is_user_rule, struct error *error)
{
	if (yaml_tree_require_scalar(node, error) < 0)
		return nullptr;
	const uint32_t options =
		PCRE2_MULTILINE | PCRE2_DUPNAMES | PCRE2_NEVER_UTF | (is_user_rule ? PCRE2_AUTO_CALLOUT : 0);
	AUTO_FREE char *text = expand_placeholders(node->text);
	int parse_error;
	size_t offset;
	pcre2_code *code =
		pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, options, &parse_error, &offset, nullptr);

	if (!code) {
		PCRE2_UCHAR cause[256];

		pcre2_get_error_message(parse_error, cause, sizeof cause);
		error_format(error, "invalid pattern: %s", (const char *)cause);
		yaml_tree_add_location(node, error);
		return nullptr;
	}
	struct pattern *pattern = memory_alloc(1, sizeof *pattern);

	*pattern = (struct pattern){ node, code, memory_require(pcre2_match_data_create_from_pattern(code, nullptr)),
		                     .work_budget = MAX_WORK_BUDGET };
	pattern->offsets = pcre2_get_ovector_pointer(pattern->match);
	pcre2_pattern_info(code, PCRE2_INFO_NAMECOUNT, &pattern->name_count);
	pcre2_pattern_info(code, PCRE2_INFO_NAMEENTRYSIZE, &pattern->name_size);
	pcre2_pattern_info(code, PCRE2_INFO_NAMETABLE, &pattern->names);
	pattern->context = memory_require(pcre2_match_context_create(nullptr));
	pcre2_jit_stack_assign(pattern->context, get_shared_stack, nullptr);
	/* PCRE2's default limit is below the number of bytes that a line may have. */
	pcre2_set_match_limit(pattern->context, MATCH_LIMIT);
	if (is_user_rule)
		pcre2_set_callout(pattern->context, count_work, pattern);
	return pattern;
}

int pattern_match(struct pattern *pattern, struct string_view text, struct error *error)
{
	/* Compiled lazily, because most patterns belong to formats that the file does not contain. */
	if (UNLIKELY(pattern->engine == ENGINE_UNSELECTED))
		pattern->engine =
			pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE) == 0 ? ENGINE_JIT : ENGINE_INTERPRETER;
	pattern->subject = text.start;
	pattern->position = 0;
	pattern->work_budget =
		min_i64(pattern->work_budget, MAX_WORK_BUDGET) + WORK_PER_BYTE * (int64_t)(text.length + 1);

	const int result = (pattern->engine == ENGINE_JIT ? pcre2_jit_match : pcre2_match)(
		pattern->code, (PCRE2_SPTR)text.start, text.length, 0, 0, pattern->match, pattern->context);

	if (result >= PCRE2_ERROR_NOMATCH)
		return result >= 0;
	return FAIL(
		error,
		"the pattern at %s:%zu exceeds the backtracking limit; anchor it with ^ and avoid nested quantifiers",
		pattern->node->file, pattern->node->line);
}

uint32_t pattern_count_groups(const struct pattern *pattern)
{
	return pattern->name_count;
}

const char *pattern_get_group_name(const struct pattern *pattern, uint32_t group)
{
	return (const char *)pattern->names + group * pattern->name_size + 2;
}

struct string_view pattern_get_group(const struct pattern *pattern, uint32_t group)
{
	const uint8_t *entry = pattern->names + group * pattern->name_size;
	const size_t *offsets = pattern->offsets + 2 * (entry[0] << 8 | entry[1]);

	if (offsets[0] == PCRE2_UNSET)
		return (struct string_view){};
	return (struct string_view){ pattern->subject + offsets[0], offsets[1] - offsets[0] };
}

void pattern_free(struct pattern *pattern)
{
	if (!pattern)
		return;
	pcre2_match_context_free(pattern->context);
	pcre2_match_data_free(pattern->match);
	pcre2_code_free(pattern->code);
	free(pattern);
}
