/* The .pcf file has the labels of event types and of their values. The .row file has the names of nodes and threads,
 * which show the threads that are GPU streams. */
#include "base/text.h"
#include "paraver/reader.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"

struct gpu_stream {
	char *device; /* its node and its name there */
	uint32_t thread;
};

/* Parses a number and skips the blanks after it. A negative one wraps, as its writer's did. */
static bool parse_number(const char **text, uint64_t *number)
{
	char *end;

	*number = strtoull(*text, &end, 10);
	if (end == *text || (*end && !isblank((unsigned char)*end)))
		return false;
	*text = end + strspn(end, " \t");
	return true;
}

static bool is_keyword(const char *line)
{
	return *line && !line[strspn(line, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_")];
}

void paraver_parse_pcf(struct trace *trace, struct paraver_lines *lines)
{
	enum { OTHER, TYPES, VALUES } section = OTHER;
	uint32_t group = 0; /* the types under one EVENT_TYPE share its values */
	uint64_t colour, number;

	for (const char *line; (line = paraver_read_line(lines));) {
		if (strcasecmp(line, "EVENT_TYPE") == 0) {
			section = TYPES;
			group++;
		} else if (is_keyword(line)) {
			section = section != OTHER && strcasecmp(line, "VALUES") == 0 ? VALUES : OTHER;
		} else if (section == TYPES && parse_number(&line, &colour) && parse_number(&line, &number)) {
			VECTOR_PUSH(&trace->labels.channels,
			            (struct trace_channel){ (uint32_t)number, group, text_copy(line) });
		} else if (section == VALUES && parse_number(&line, &number)) {
			VECTOR_PUSH(&trace->labels.symbols, (struct trace_symbol){ number, group, text_copy(line) });
		}
	}
}

/* Extrae writes the first 8 hexadecimal digits of a UUID, or all 32 with dashes. A host name can have the form of the
 * former.
 */
static bool is_uuid(const char *suffix, const char *node)
{
	constexpr size_t SHORT_UUID_LENGTH = 8;
	constexpr size_t FULL_UUID_LENGTH = 36;
	const size_t length = strlen(suffix);
	const bool is_host_name = strcspn(node, ".") == length && strncasecmp(node, suffix, length) == 0;

	return (length == SHORT_UUID_LENGTH || length == FULL_UUID_LENGTH) &&
	       strspn(suffix, HEX_DIGITS) == SHORT_UUID_LENGTH && strspn(suffix, HEX_DIGITS "-") == length &&
	       !is_host_name;
}

/* The device of the stream called `label`, which runs on `node` unless the label names another; nullptr if it is none.
 * The forms: CUDA-D1.S2-host, HIP-D1.S2-host, CUDA-0.1-host, GPU-D1.S2[-host or -uuid], GPU_uuid.2 and
 * "GPU uuid.2". */
static char *format_device_name(const char *label, const char *node)
{
	const bool names_host = text_starts_with(label, "CUDA-") || text_starts_with(label, "HIP-");
	const bool is_numbered = names_host || text_starts_with(label, "GPU-");

	if (!is_numbered && !text_starts_with(label, "GPU_") && !text_starts_with(label, "GPU "))
		return nullptr;
	const char *device = label + strcspn(label, "-_ ") + 1;

	device += is_numbered && *device == 'D';
	const size_t length = strspn(device, is_numbered ? DIGITS : HEX_DIGITS "GPU-");

	if (!length || device[length] != '.')
		return nullptr;
	const char *stream = device + length + 1 + (device[length + 1] == 'S');
	const char *suffix = stream + strspn(stream, DIGITS);

	if (suffix == stream || (*suffix && *suffix != '-'))
		return nullptr;
	if (names_host && *suffix)
		return text_format("%s:%.*s", suffix + 1, (int)length, device);
	/* The number depends on which devices a process can see, so a UUID replaces it. */
	if (*suffix && is_uuid(suffix + 1, node))
		return text_format("%s:%s", node, suffix + 1);
	return text_format("%s:%.*s%s", node, (int)length, device, suffix);
}

static int compare_devices(const void *a, const void *b)
{
	return strcmp(((const struct gpu_stream *)a)->device, ((const struct gpu_stream *)b)->device);
}

static void assign_devices(struct trace *trace, const struct string_list *thread_names)
{
	VECTOR(struct gpu_stream) streams = {};

	for (uint32_t thread = 0; thread < trace->thread_count; thread++) {
		const uint32_t node = trace_get_process(trace, thread)->node;
		char number[12];

		snprintf(number, sizeof number, "%u", node);
		char *device = format_device_name(
			thread_names->items[thread],
			node && node <= trace->node_names.count ? trace->node_names.items[node - 1] : number);

		if (device)
			VECTOR_PUSH(&streams, (struct gpu_stream){ device, thread });
	}
	if (streams.count)
		qsort(streams.items, streams.count, sizeof *streams.items, compare_devices);
	for (size_t i = 0; i < streams.count; i++) {
		trace->threads[streams.items[i].thread].device = trace->device_count;
		trace->device_count +=
			i + 1 == streams.count || compare_devices(&streams.items[i], &streams.items[i + 1]);
		free(streams.items[i].device);
	}
	free(streams.items);
}

void paraver_parse_row(struct trace *trace, struct paraver_lines *lines)
{
	struct string_list node_names = {}, thread_names = {}, *names = nullptr;
	uint64_t cpu_count = 0;
	char keyword[8], level[16], size_keyword[8], size[24];

	for (const char *line; (line = paraver_read_line(lines));) {
		if (strncasecmp(line, "LEVEL", strlen("LEVEL")) == 0 &&
		    sscanf(line, "%7s %15s %7s %23s", keyword, level, size_keyword, size) == 4 &&
		    strcasecmp(size_keyword, "SIZE") == 0) {
			names = !strcasecmp(level, "NODE")     ? &node_names
			        : !strcasecmp(level, "THREAD") ? &thread_names
			                                       : nullptr;
			if (strcasecmp(level, "CPU") == 0)
				cpu_count = strtoull(size, nullptr, 10);
		} else if (*line && names) {
			string_list_add_owned(names, text_copy(line));
		}
	}
	trace->node_names = node_names;
	if (cpu_count && node_names.count)
		trace->cpus_per_node = (cpu_count - 1) / node_names.count + 1;
	/* Threads are named by position, so their names are ignored unless there is one for each. */
	trace->identifies_streams = thread_names.count == trace->thread_count;
	if (trace->identifies_streams)
		assign_devices(trace, &thread_names);
	string_list_free(&thread_names);
}
