#include "io/process.h"

#include "base/text.h"
#include "io/cleanup.h"
#include "io/path.h"
#include "io/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static constexpr int EXIT_CANNOT_RUN = 127;

pid_t process_start(char *const *argv, int out, int errors, struct error *error)
{
	return process_start_in(nullptr, argv, out, errors, error);
}

pid_t process_start_in(const char *directory, char *const *argv, int out, int errors, struct error *error)
{
	signal(SIGCHLD, SIG_DFL); /* if the parent ignores it, the exit status would be lost */
	const pid_t process = fork();

	if (process < 0)
		return FAIL(error, "cannot start %s: %s", argv[0], strerror(errno));
	if (process > 0) {
		cleanup_add_process(process);
		return process;
	}
	signal(SIGTERM, SIG_DFL);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	const int null_device = open("/dev/null", O_RDONLY | O_CLOEXEC);

	if (null_device >= 0 && dup2(out, STDOUT_FILENO) >= 0 && dup2(errors, STDERR_FILENO) >= 0 &&
	    dup2(null_device, STDIN_FILENO) >= 0 && (!directory || chdir(directory) == 0))
		execvp(argv[0], argv);
	dprintf(errors, "cannot run %s: %s\n", argv[0], strerror(errno));
	_exit(EXIT_CANNOT_RUN);
}

int process_wait(pid_t process)
{
	int status;
	pid_t ended;

	do
		ended = waitpid(process, &status, 0);
	while (ended < 0 && errno == EINTR);
	cleanup_drop_process(process);
	if (ended < 0)
		return EXIT_CANNOT_RUN;
	return WIFSIGNALED(status) ? PROCESS_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

/* The content of the temporary file `fd` as a new string. Closes `fd`. */
static char *read_captured_output(int fd)
{
	[[gnu::cleanup(stream_close)]] struct stream stream = {};
	struct error ignored;

	lseek(fd, 0, SEEK_SET);
	const bool is_open = stream_open_file(&stream, fdopen(fd, "r"), "", &ignored) == 0;

	return memory_require(is_open ? stream_read_all(&stream, SIZE_MAX, nullptr, &ignored) : nullptr);
}

char *process_capture_output(char *const *argv, struct error *error)
{
	const int out = memfd_create("output", MFD_CLOEXEC), errors = memfd_create("errors", MFD_CLOEXEC);

	if (out < 0 || errors < 0) {
		error_format(error, "cannot start %s: %s", argv[0], strerror(errno));
		close(out);
		return nullptr;
	}
	const pid_t process = process_start(argv, out, errors, error);
	const int status = process < 0 ? -1 : process_wait(process);
	char *output = read_captured_output(out);
	AUTO_FREE char *error_output = read_captured_output(errors);
	char *message = text_trim(error_output);

	for (char *newline = message; (newline = strchr(newline, '\n'));)
		*newline = ' ';
	if (status > 0)
		error_format(error, "%s failed%s%s", path_get_basename(argv[0]), *message ? ": " : "", message);
	if (status == 0)
		return output;
	free(output);
	return nullptr;
}

char *process_find(const char *name)
{
	const char *setting = getenv("PATH");

	for (const char *at = setting ? setting : "/usr/bin:/bin"; *at; at += *at == ':') {
		const size_t length = strcspn(at, ":");
		AUTO_FREE char *path = text_format("%.*s/%s", (int)length, at, name);
		struct stat status;

		if (access(path, X_OK) == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode))
			return path_make_absolute(path);
		at += length;
	}
	return nullptr;
}

char *process_find_sibling(const char *name)
{
	AUTO_FREE char *self = realpath("/proc/self/exe", nullptr);

	return text_format("%.*s%s", self ? (int)(path_get_basename(self) - self) : 0, self ? self : "", name);
}
