#include "synth.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static constexpr int EXIT_USAGE = 2;

static void print_usage(FILE *out)
{
	fputs("usage: prv-synth --kind KIND [--ranks N] [--threads N] --size BYTES [--seed N] OUT.prv\n"
	      "Writes a synthetic trace with its .pcf and .row, and prints its totals as one line of JSON.\n"
	      "A number may end in k, M or G (powers of 1000). KIND is one of:",
	      out);
	for (enum synth_kind kind = 0; kind < SYNTH_KIND_COUNT; kind++)
		fprintf(out, " %s", synth_get_kind_name(kind));
	fputc('\n', out);
}

[[noreturn]] static void exit_with_usage_error(const char *subject, const char *reason)
{
	fprintf(stderr, "prv-synth: %s: %s; see --help\n", subject, reason);
	exit(EXIT_USAGE);
}

[[noreturn]] static void exit_with_errno(const char *path)
{
	fprintf(stderr, "prv-synth: %s: %s\n", path, strerror(errno));
	exit(EXIT_FAILURE);
}

static uint64_t parse_number(const char *text, uint64_t min, uint64_t max)
{
	char *suffix;

	errno = 0;
	uint64_t value = strtoull(text, &suffix, 10);
	uint64_t unit = *suffix == 'k' ? 1000 : *suffix == 'M' ? 1000000 : *suffix == 'G' ? 1000000000 : 1;
	if (!isdigit((unsigned char)*text) || suffix[unit > 1])
		exit_with_usage_error(text, "not an integer");
	if (errno || value < min || value > max / unit)
		exit_with_usage_error(text, "out of range");
	return value * unit;
}

static enum synth_kind parse_kind(const char *name)
{
	for (enum synth_kind kind = 0; kind < SYNTH_KIND_COUNT; kind++)
		if (strcmp(name, synth_get_kind_name(kind)) == 0)
			return kind;
	exit_with_usage_error(name, "no such kind");
}

static struct synth_shape parse_shape(int argc, char **argv)
{
	static const struct option options[] = {
		{ "kind", required_argument, nullptr, 'k' },
		{ "ranks", required_argument, nullptr, 'r' },
		{ "threads", required_argument, nullptr, 't' },
		{ "size", required_argument, nullptr, 'b' },
		{ "seed", required_argument, nullptr, 's' },
		{ "help", no_argument, nullptr, 'h' },
		{},
	};
	struct synth_shape shape = { .kind = SYNTH_KIND_COUNT, .seed = 1 };

	for (int option; (option = getopt_long(argc, argv, "", options, nullptr)) != -1;) {
		switch (option) {
		case 'k':
			shape.kind = parse_kind(optarg);
			break;
		case 'r':
			shape.ranks = (uint32_t)parse_number(optarg, 1, UINT32_MAX);
			break;
		case 't':
			shape.threads = (uint32_t)parse_number(optarg, 1, UINT32_MAX);
			break;
		case 'b':
			shape.bytes = parse_number(optarg, 1, INT64_MAX);
			break;
		case 's':
			shape.seed = parse_number(optarg, 0, UINT64_MAX);
			break;
		case 'h':
			print_usage(stdout);
			exit(EXIT_SUCCESS);
		default:
			exit(EXIT_USAGE);
		}
	}
	if (shape.kind == SYNTH_KIND_COUNT || !shape.bytes || optind != argc - 1) {
		print_usage(stderr);
		exit(EXIT_USAGE);
	}

	const char *reason = synth_validate_shape(&shape);
	if (reason)
		exit_with_usage_error(synth_get_kind_name(shape.kind), reason);
	return shape;
}

static FILE *create_file(const char *path)
{
	FILE *file = fopen(path, "w");

	if (!file)
		exit_with_errno(path);
	return file;
}

static void close_file(FILE *file, const char *path)
{
	if (ferror(file) || fclose(file))
		exit_with_errno(path);
}

static void write_companion(const struct synth_shape *shape, const char *trace, const char *extension,
                            void (*write)(const struct synth_shape *, FILE *))
{
	char path[PATH_MAX];

	snprintf(path, sizeof path, "%.*s%s", (int)(strlen(trace) - strlen(".prv")), trace, extension);
	FILE *file = create_file(path);
	write(shape, file);
	close_file(file, path);
}

static void print_totals(const struct synth_totals *totals)
{
	printf("{\"runtime_ns\": %" PRIu64 ", \"useful_tot_ns\": %" PRIu64 ", \"useful_max_ns\": %" PRIu64,
	       totals->runtime_ns, totals->useful_total_ns, totals->useful_max_ns);
	if (totals->useful_cycles)
		printf(", \"useful_ins\": %" PRIu64 ", \"useful_cyc\": %" PRIu64 "}\n", totals->useful_instructions,
		       totals->useful_cycles);
	else
		puts(", \"useful_ins\": null, \"useful_cyc\": null}");
}

int main(int argc, char **argv)
{
	struct synth_shape shape = parse_shape(argc, argv);
	const char *trace = argv[optind], *extension = strrchr(trace, '.');
	struct synth_totals totals;

	if (!extension || strcmp(extension, ".prv") != 0)
		exit_with_usage_error(trace, "the name must end in .prv");

	FILE *prv = create_file(trace);
	if (synth_write_prv(&shape, prv, &totals) != 0)
		exit_with_errno(trace);
	close_file(prv, trace);
	write_companion(&shape, trace, ".pcf", synth_write_pcf);
	write_companion(&shape, trace, ".row", synth_write_row);
	print_totals(&totals);
	close_file(stdout, "standard output");
	return EXIT_SUCCESS;
}
