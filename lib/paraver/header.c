/* The first line of a trace: its duration, and its applications, tasks and threads. */
#include "paraver/reader.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static const char keyword[] = "#Paraver";

struct parser {
	const char *line, *next;
	struct paraver_reader *reader;
	struct trace *trace;
	struct error *error;
};

static bool skip_character(struct parser *parser, char expected)
{
	const bool is_found = *parser->next == expected;

	parser->next += is_found;
	return is_found;
}

static int fail_unexpected(struct parser *parser, const char *expected)
{
	if (!*parser->next)
		return FAIL(parser->error, "the header stops before %s; the file was cut short", expected);
	return FAIL(parser->error, "the header has '%.12s' at column %td, where %s belongs", parser->next,
	            parser->next - parser->line + 1, expected);
}

/* Reads a number, which `before` precedes unless that is 0. */
static int parse_number(struct parser *parser, char before, const char *meaning, uint32_t *value)
{
	char *end;

	if ((before && !skip_character(parser, before)) || !isdigit((unsigned char)*parser->next))
		return fail_unexpected(parser, meaning);
	const unsigned long long parsed = strtoull(parser->next, &end, 10);

	*value = parsed < UINT32_MAX ? (uint32_t)parsed : UINT32_MAX;
	parser->next = end;
	return 0;
}

static int parse_date(struct parser *parser)
{
	parser->next += strspn(parser->next, " ");
	const char *end = strchr(parser->next, ')');

	if (!end || !skip_character(parser, '('))
		return fail_unexpected(parser, "a date in parentheses");
	snprintf(parser->trace->date, sizeof parser->trace->date, "%.*s", (int)(end - parser->next), parser->next);
	parser->next = end + 1;
	return 0;
}

static int parse_end_time(struct parser *parser)
{
	static const struct {
		const char *suffix;
		int64_t ns;
	} units[] = { { "", 1000 }, { "_ns", 1 }, { "_us", 1000 }, { "_ms", 1000000 } };
	char *suffix;

	if (!skip_character(parser, ':') || !isdigit((unsigned char)*parser->next))
		return fail_unexpected(parser, "the end time");
	const long double end = strtold(parser->next, &suffix);
	const size_t length = strcspn(suffix, ":");

	parser->next = suffix + length;
	for (size_t i = 0; i < COUNT_OF(units); i++) {
		if (strlen(units[i].suffix) != length || strncasecmp(units[i].suffix, suffix, length) != 0)
			continue;
		if (end * units[i].ns > TRACE_TIME_LIMIT_NS)
			return FAIL(parser->error, "the header's end time is past the limit of 2^61 ns");
		parser->reader->unit_ns = units[i].ns;
		parser->trace->declared_end_ns = llroundl(end * units[i].ns);
		return 0;
	}
	return FAIL(parser->error, "the header's time unit '%.*s' is none of _ns, _us and _ms",
	            (int)min_size(length, 12), suffix);
}

static int parse_resources(struct parser *parser)
{
	struct trace *trace = parser->trace;
	uint32_t cpu_count;

	if (parse_number(parser, ':', "the number of nodes", &trace->node_count) < 0)
		return -1;
	trace->cpus_per_node = trace->node_count > 0;
	if (!skip_character(parser, '('))
		return 0;
	for (bool is_first = true; !skip_character(parser, ')'); is_first = false) {
		if (parse_number(parser, 0, "the CPUs of a node", &cpu_count) < 0)
			return -1;
		if (is_first)
			trace->cpus_per_node = cpu_count;
		skip_character(parser, ',');
	}
	return 0;
}

static int parse_task(struct parser *parser)
{
	uint32_t thread_count, node;

	if (parse_number(parser, 0, "the threads of a task", &thread_count) < 0 ||
	    parse_number(parser, ':', "the node of a task", &node) < 0)
		return -1;
	if (!thread_count)
		return FAIL(parser->error,
		            "the header gives task %zu no threads, as after a failed merge; merge it again",
		            parser->trace->processes.count + 1);
	if (thread_count > TRACE_THREAD_LIMIT - parser->trace->thread_count)
		return FAIL(parser->error, "the header declares more than %u threads, which is the limit",
		            TRACE_THREAD_LIMIT);
	trace_add_process(parser->trace, thread_count, node);
	return 0;
}

static int parse_application(struct parser *parser)
{
	struct trace *trace = parser->trace;
	const uint32_t first_task = (uint32_t)trace->processes.count;
	uint32_t task_count;

	VECTOR_PUSH(&trace->applications, (struct trace_application){ first_task });
	if (parse_number(parser, skip_character(parser, ',') ? 0 : ':', "the number of tasks", &task_count) < 0)
		return -1;
	if (!task_count)
		return FAIL(parser->error, "the header declares an application without tasks");
	parser->reader->has_colon_before_tasks = skip_character(parser, ':');
	if (!skip_character(parser, '('))
		return fail_unexpected(parser, "the list of tasks");
	while (!skip_character(parser, ')')) {
		if (parse_task(parser) < 0)
			return -1;
		skip_character(parser, ',');
	}
	if (trace->processes.count - first_task != task_count)
		return FAIL(parser->error, "the header declares %u tasks but lists %zu", task_count,
		            trace->processes.count - first_task);
	return 0;
}

bool paraver_is_header(const char *line)
{
	const size_t length = strlen(keyword);

	return strncasecmp(line, keyword, length) == 0 && line[length + strspn(line + length, " ")] == '(';
}

int paraver_parse_header(struct paraver_reader *reader, const char *line, struct error *error)
{
	struct parser parser = { line, line + strlen(keyword), reader, &reader->trace, error };
	uint32_t count;

	if (parse_date(&parser) < 0 || parse_end_time(&parser) < 0 || parse_resources(&parser) < 0 ||
	    parse_number(&parser, ':', "the number of applications", &count) < 0)
		return -1;
	if (!count)
		return FAIL(error, "the header declares no application");
	while (reader->trace.applications.count < count)
		if (parse_application(&parser) < 0)
			return -1;
	/* The count of communicators is wrong in real traces, so it is not used. */
	if (*parser.next && parse_number(&parser, ',', "the number of communicators", &count) < 0)
		return -1;
	if (*parser.next)
		return fail_unexpected(&parser, "the end of the line");
	return 0;
}
