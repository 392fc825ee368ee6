/* Runs gnuplot. Images are drawn under temporary names, so that each appears complete or not at all. */
#include "base/text.h"
#include "io/cleanup.h"
#include "io/files.h"
#include "io/path.h"
#include "io/process.h"
#include "plot/plot.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Independent of the CPU count, because the bytes of an SVG file depend on what its process drew before. */
constexpr size_t MAX_PROCESSES = 4;
constexpr size_t PLOTS_PER_PROCESS = 8;

/* Draws every `step`th plot, starting at index `first`. */
struct gnuplot_process {
	const struct plots *plots;
	size_t first, step;
	pid_t pid;
	int log_fd;
};

/* The script appends this to its variable `stem`. */
static char *format_temporary_suffix(enum plot_image image)
{
	return text_format(".%ld.tmp.%s", (long)getpid(), plot_get_extension(image));
}

static int start_gnuplot(struct gnuplot_process *gnuplot, const char *program, struct error *error)
{
	const struct plots *plots = gnuplot->plots;
	[[gnu::cleanup(string_list_free)]] struct string_list arguments = {};

	gnuplot->log_fd = memfd_create("messages", MFD_CLOEXEC);
	if (gnuplot->log_fd < 0)
		return FAIL(error, "cannot start %s: %s", program, strerror(errno));
	string_list_add_owned(&arguments, strchr(program, '/') ? path_make_absolute(program) : text_copy(program));
	string_list_add(&arguments, "--default-settings");
	for (size_t i = gnuplot->first; i < plots->names.count; i += gnuplot->step)
		for (enum plot_image image = PLOT_SVG; image <= PLOT_PDF; image++) {
			if (!plots_has_format(plots, image))
				continue;
			AUTO_FREE char *suffix = format_temporary_suffix(image);

			string_list_add(&arguments, "-e");
			string_list_add(&arguments, "reset session"); /* ignores the rest of its line */
			string_list_add(&arguments, "-e");
			string_list_add(&arguments, "image = '%s'; suffix = '%s'", plot_get_extension(image), suffix);
			string_list_add(&arguments, "./%s.gp", plots->names.items[i]);
			cleanup_add_path(text_format("%s/%s%s", plots->directory, plots->names.items[i], suffix));
		}
	gnuplot->pid = process_start_in(plots->directory, arguments.items, gnuplot->log_fd, gnuplot->log_fd, error);
	if (gnuplot->pid > 0)
		return 0;
	close(gnuplot->log_fd);
	return -1;
}

/* gnuplot stops at its first error, so the last line names the script, the line and the cause. */
static void explain_failure(const struct gnuplot_process *gnuplot, struct error *error)
{
	char tail[1024] = "";
	const off_t size = lseek(gnuplot->log_fd, 0, SEEK_END);

	if (pread(gnuplot->log_fd, tail, sizeof tail - 1, max_i64(0, size - (off_t)sizeof tail + 1)) < 0)
		tail[0] = '\0';
	char *text = text_trim(tail), *line = strrchr(text, '\n');
	AUTO_FREE char *cause = text_make_printable(text_trim(line ? line : text));

	error_format(error, "%s: gnuplot failed: %s", gnuplot->plots->directory, *cause ? cause : "no error message");
}

/* gnuplot ignores write errors. */
static bool is_truncated(const char *temporary_path, enum plot_image image)
{
	static const char *const endings[] = { [PLOT_SVG] = "</svg>", [PLOT_PNG] = "IEND", [PLOT_PDF] = "%%EOF" };
	const int fd = open(temporary_path, O_RDONLY | O_CLOEXEC);
	char tail[16];

	if (fd < 0)
		return false;
	const bool is_complete = pread(fd, tail, sizeof tail, files_get_size(fd) - (off_t)sizeof tail) == sizeof tail &&
	                         memmem(tail, sizeof tail, endings[image], strlen(endings[image]));

	close(fd);
	return !is_complete;
}

static bool publish_image(const struct plots *plots, const char *name, enum plot_image image, bool is_drawn,
                          struct error *error)
{
	AUTO_FREE char *suffix = format_temporary_suffix(image),
		       *temporary_path = text_format("%s/%s%s", plots->directory, name, suffix);
	AUTO_FREE char *path = text_format("%s/%s.%s", plots->directory, name, plot_get_extension(image));
	const bool is_incomplete = is_drawn && is_truncated(temporary_path, image);
	const bool is_published = is_drawn && !is_incomplete && rename(temporary_path, path) == 0;

	if (is_incomplete)
		error_format(error, "%s: cannot write: the output of gnuplot is truncated; is the disk full?", path);
	else if (is_drawn && !is_published)
		error_format(error, "%s: was not drawn: %s", path, strerror(errno));
	if (!is_published)
		unlink(temporary_path);
	return is_published;
}

static bool finish_gnuplot(const struct gnuplot_process *gnuplot, struct error *error)
{
	const struct plots *plots = gnuplot->plots;
	bool drawn = process_wait(gnuplot->pid) == 0;

	if (!drawn)
		explain_failure(gnuplot, error);
	for (size_t i = gnuplot->first; i < plots->names.count; i += gnuplot->step)
		for (enum plot_image image = PLOT_SVG; image <= PLOT_PDF; image++)
			if (plots_has_format(plots, image))
				drawn = publish_image(plots, plots->names.items[i], image, drawn, error);
	close(gnuplot->log_fd);
	return drawn;
}

static const char *get_gnuplot_program(void)
{
	const char *setting = getenv("GNUPLOT");

	return setting && *setting ? setting : "gnuplot";
}

bool plot_has_gnuplot(void)
{
	if (strchr(get_gnuplot_program(), '/'))
		return access(get_gnuplot_program(), F_OK) == 0;
	AUTO_FREE char *found = process_find(get_gnuplot_program());

	return found != nullptr;
}

enum plots_result plots_draw(struct plots *plots, struct error *error)
{
	if (plots_publish(plots, error) < 0)
		return PLOTS_FAILED;
	const char *program = get_gnuplot_program();
	const size_t useful_count = (plots->names.count + PLOTS_PER_PROCESS - 1) / PLOTS_PER_PROCESS;
	const size_t process_count = min_size(useful_count, MAX_PROCESSES);
	struct gnuplot_process processes[MAX_PROCESSES];
	size_t started_count = 0;

	if (process_count && !plot_has_gnuplot()) {
		error_format(error, "%s was not found, so %s has the .gp scripts but not their images", program,
		             plots->directory);
		return PLOTS_NO_GNUPLOT;
	}
	for (; started_count < process_count; started_count++) {
		processes[started_count] = (struct gnuplot_process){ plots, started_count, process_count };
		if (start_gnuplot(&processes[started_count], program, error) < 0)
			break;
	}
	enum plots_result result = started_count == process_count ? PLOTS_DRAWN : PLOTS_FAILED;

	for (size_t i = 0; i < started_count; i++)
		if (!finish_gnuplot(&processes[i], error))
			result = PLOTS_FAILED;
	return result;
}
