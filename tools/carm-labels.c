#include "carm_command.h"

#include "carm/exports.h"
#include "io/path.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OUTPUT, LIST, STAMP, OWN_OPTION_COUNT };

static const struct option_spec own_options[OWN_OPTION_COUNT + 1] = {
	[OUTPUT] = { "--output-dir", "-o --output", OPTION_TEXT, "DIR", "write the files into DIR (default: .)",
	             OPTION_OUTPUT | OPTION_DIRECTORY },
	[LIST] = { "--list", "-l", OPTION_FLAG, nullptr, "only list the roofs that match" },
	[STAMP] = { "--stamp", nullptr, OPTION_TEXT, "YYYYMMDDhhmmss",
	            "the date in the headers (default: the trace's)" },
};

static const struct command command = {
	.name = "carm-labels",
	.operands = "[TIMELINE...] [POINTS]",
	.summary =
		"Writes roofline timelines for Paraver from the output of carm-points.\n"
		"A TIMELINE is roofs, ldst, spdp, gflops, ai, rel, rel_l1 to rel_dram, region, or all (the default).",
	.options = (const struct option_spec *const[]){ own_options, carm_roof_options, nullptr },
};

struct job {
	const char *input, *directory, *stamp;
	carm_exports selected;
	carm_exports required; /* those named individually, for which "not available" is an error */
	struct carm_roof_request request;
	struct carm_roofs roofs;
	struct string_list warnings;
	struct carm_stream stream;
	struct carm_timeline timeline;
};

static void read_operands(struct job *job, const struct options *options)
{
	for (size_t i = 0; i < options->operands.count; i++) {
		const char *operand = options->operands.items[i];
		const carm_exports named = carm_exports_parse_name(operand);

		job->selected |= named;
		job->required |= named & (named - 1) ? 0 : named;
		if (!named && (job->input || (!strpbrk(operand, "./-") && access(operand, F_OK) < 0)))
			command_fail_usage("%s is not a timeline name, and %s", operand,
			                   job->input ? "only one POINTS file is accepted" : "no such file exists");
		job->input = named ? job->input : operand;
	}
	job->selected = job->selected ? job->selected : CARM_ALL_EXPORTS;
	job->input = job->input ? job->input : "-";
	if (job->stamp &&
	    (strlen(job->stamp) != strlen(own_options[STAMP].value) || job->stamp[strspn(job->stamp, "0123456789")]))
		command_fail_usage("--stamp takes %s, not '%s'", own_options[STAMP].value, job->stamp);
}

static int drop_unavailable(struct job *job, const struct carm_roof *roof, struct error *error)
{
	for (enum carm_export kind = 0; kind < EXPORT_COUNT; kind++) {
		if (!(job->selected >> kind & 1) || carm_export_check(kind, &job->stream.header, roof, error) == 0)
			continue;
		if (job->required >> kind & 1)
			return -1;
		command_print_warning("%s", error->text);
		job->selected &= ~(1U << kind);
	}
	return 0;
}

static int write_timelines(struct job *job, struct error *error)
{
	struct carm_roof roof;

	if (carm_stream_open(&job->stream, job->input, error) < 0 ||
	    carm_command_select_roof(&roof, &job->roofs, &job->request, &job->stream.header.workload, &job->warnings,
	                             error) < 0 ||
	    drop_unavailable(job, &roof, error) < 0 || carm_timeline_read(&job->timeline, &job->stream, error) < 0 ||
	    path_create_directory(job->directory, error) < 0 ||
	    carm_exports_write(job->selected, job->directory, job->stamp, &job->timeline, &job->stream.header, &roof,
	                       error) < 0)
		return -1;
	carm_command_warn_missing_points(&job->stream);
	carm_command_print_roof("roof", &roof, stdout);
	for (enum carm_export kind = 0; kind < EXPORT_COUNT; kind++) {
		AUTO_FREE char *path = carm_export_format_path(job->directory, kind, "");

		if (job->selected >> kind & 1)
			puts(path);
	}
	return 0;
}

int main(int, char **argv)
{
	const struct options *options = command_start(&command, argv);
	const bool is_listing = options_find(options, &own_options[LIST]);
	struct job job = { .directory = options_get_text(options, &own_options[OUTPUT], "."),
		           .stamp = options_get_text(options, &own_options[STAMP], nullptr),
		           .request = carm_get_roof_request(options) };
	struct error error;

	read_operands(&job, options);
	if (!is_listing)
		command_register_input(&command, job.input);
	int status = carm_command_read_roofs(&job.roofs, nullptr, options, &error);

	if (status == 0)
		status = is_listing ? carm_list_roofs(&job.roofs, &job.request, stdout, &error)
		                    : write_timelines(&job, &error);
	free(job.timeline.rows.items);
	carm_stream_close(&job.stream);
	string_list_free(&job.warnings);
	carm_roofs_free(&job.roofs);
	return (int)command_finish(status, &error);
}
