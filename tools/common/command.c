#include "command.h"

#include "base/text.h"
#include "input_formats.h"
#include "io/cleanup.h"
#include "io/output.h"
#include "progress.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <signal.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum { HELP, VERSION, COMMON_OPTION_COUNT };

static const struct option_spec common_options[COMMON_OPTION_COUNT + 1] = {
	[HELP] = { "--help", "-h", OPTION_FLAG, nullptr, "print this help" },
	[VERSION] = { "--version", "-v", OPTION_FLAG, nullptr, "print the version" },
};

static const char *name;
static VECTOR(const struct option_spec *) specs;
static size_t listed_count;
static struct options options;

static PRINTF_LIKE(2, 0) void print_message(const char *before, const char *format, const char *after,
                                            va_list arguments)
{
	AUTO_FREE char *text = text_vformat(format, arguments), *printable = text_make_printable(text);

	fprintf(stderr, "%s: %s%s%s\n", name, before, printable, after);
}

void command_print_error(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_message("", format, "", arguments);
	va_end(arguments);
}

void command_print_warning(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_message("warning: ", format, "", arguments);
	va_end(arguments);
}

void command_fail_usage(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_message("", format, "; see --help", arguments);
	va_end(arguments);
	exit(EXIT_USAGE);
}

void command_exit_with_error(const struct error *error)
{
	command_print_error("%s", error->text);
	exit(EXIT_INPUT_FAILED);
}

enum exit_status command_finish(int result, struct error *error)
{
	struct output standard = { .stream = stdout };

	if (result >= 0 && output_close(&standard, error) == 0)
		return EXIT_DONE;
	command_print_error("%s", error->text);
	return EXIT_INPUT_FAILED;
}

bool command_uses_colour(FILE *stream)
{
	const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");

	return isatty(fileno(stream)) && !(no_colour && *no_colour) && !(terminal && strcmp(terminal, "dumb") == 0);
}

/* Async-signal-safe, and allocates nothing. Only the first caller returns from cleanup_run() and prints. */
[[noreturn]] static void exit_immediately(const char *subject, const char *cause)
{
	const char *const strings[] = { name, ": ", subject ? subject : "", subject ? ": " : "", cause, "\n" };
	struct iovec parts[COUNT_OF(strings)];

	for (size_t i = 0; i < COUNT_OF(strings); i++)
		parts[i] = (struct iovec){ (char *)strings[i], strlen(strings[i]) };
	cleanup_run();
	while (writev(STDERR_FILENO, parts, COUNT_OF(parts)) < 0 && errno == EINTR)
		continue;
	_exit(EXIT_INPUT_FAILED);
}

static void handle_out_of_memory(void)
{
	exit_immediately(progress_get_subject(), "out of memory");
}

/* Raises the signal again, so that the shell or make sees it in the exit status. */
static void handle_interruption(int number)
{
	sigset_t signal_set;

	cleanup_run();
	signal(number, SIG_DFL);
	raise(number);
	sigemptyset(&signal_set);
	sigaddset(&signal_set, number);
	pthread_sigmask(SIG_UNBLOCK, &signal_set, nullptr);
}

/* SIGBUS is the only report of a page of a mapped file that no longer exists. */
static void handle_bus_error(int)
{
	exit_immediately(nullptr, "a file shrank while it was read, or its disk failed");
}

static void install_signal_handlers(void)
{
	/* Batch systems announce the end of a job with SIGUSR1, SIGUSR2 or SIGXCPU. */
	static const int interruptions[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU };
	struct sigaction action = { .sa_handler = handle_interruption }, before;

	sigfillset(&action.sa_mask);
	for (size_t i = 0; i < COUNT_OF(interruptions); i++)
		if (sigaction(interruptions[i], nullptr, &before) == 0 &&
		    before.sa_handler != SIG_IGN) /* as by nohup */
			sigaction(interruptions[i], &action, nullptr);
	sigaction(SIGPIPE, &action, nullptr); /* exit silently on a closed pipe, even if the parent ignores SIGPIPE */
	signal(SIGXFSZ, SIG_IGN);             /* a limit on file size is a write error like any other */
	action.sa_handler = handle_bus_error;
	sigaction(SIGBUS, &action, nullptr);
}

/* The next file to be opened would get the descriptor of a closed standard stream, and receive its output. /dev/null
 * reserves the descriptor, opened in the direction in which access fails as on a closed stream. */
static void reserve_closed_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0)
			exit(EXIT_INPUT_FAILED);
}

static void *allocate_json(size_t size)
{
	return memory_require(malloc(size));
}

static void write_help(const struct command *command, FILE *out)
{
	fprintf(out, "usage: %s [OPTION...] %s\n%s\n\n", name, command->operands, command->summary);
	specs.items[listed_count] = nullptr;
	options_write_help(specs.items, out);
	fprintf(out, "\nSee %s(1) and prvtools(7).\n", name);
}

static void add_table(const struct option_spec *table)
{
	for (; table->name; table++)
		VECTOR_PUSH(&specs, table);
}

static void add_rows(const struct option_spec *const *rows)
{
	for (; rows && *rows; rows++)
		VECTOR_PUSH(&specs, *rows);
}

void command_register_input(const struct command *command, const char *path)
{
	if (strcmp(path, "-") == 0 && isatty(STDIN_FILENO)) {
		write_help(command, stderr);
		exit(EXIT_USAGE);
	}
	output_protect(path);
}

static bool is_any_given(const struct option_spec *const *rows)
{
	while (rows && *rows && !options_find(&options, *rows))
		rows++;
	return rows && *rows;
}

/* With the output name omitted, `-o *.prv` makes the first input the output. */
static void check_output(const struct option_value *given, bool writes_references)
{
	if (!(given->spec->flags & OPTION_OUTPUT))
		return;
	if (given->spec->flags & OPTION_DIRECTORY && strcmp(given->text, "-") == 0)
		command_fail_usage("%s takes a directory, not standard output", given->spec->name);
	if (output_is_descriptor(given->text))
		return;
	const char *description = input_formats_identify(given->text, &options, writes_references);

	if (description)
		output_protect_as(given->text, description);
}

const struct options *command_start(const struct command *command, char *const *argv)
{
	struct error error;

	name = command->name;
	memory_set_exhaustion_handler(handle_out_of_memory);
	json_set_alloc_funcs(allocate_json, free);
	install_signal_handlers();
	reserve_closed_descriptors();

	for (const struct option_spec *const *table = command->options; *table; table++)
		add_table(*table);
	add_rows(command->shared_options);
	add_table(common_options);
	listed_count = specs.count;
	add_rows(command->ignored);
	VECTOR_PUSH(&specs, nullptr);
	if (options_parse(&options, specs.items, argv + 1, &error) < 0)
		command_fail_usage("%s", error.text);
	if (options_find(&options, &common_options[HELP])) {
		write_help(command, stdout);
		exit((int)command_finish(0, &error));
	}
	if (options_find(&options, &common_options[VERSION])) {
		printf("%s (prvtools) %s\n", name, PRVTOOLS_VERSION);
		exit((int)command_finish(0, &error));
	}
	for (size_t i = 0; i < options.given.count; i++)
		check_output(&options.given.items[i], is_any_given(command->writes_references_with));
	if (command->reads_standard_input && !options.operands.count && !is_any_given(command->unless))
		VECTOR_PUSH(&options.operands, "-");
	for (size_t i = 0; i < options.operands.count; i++)
		if (!command->filters_operands || strcmp(options.operands.items[i], "-") == 0)
			command_register_input(command, options.operands.items[i]);
	return &options;
}
