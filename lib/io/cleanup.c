#include "io/cleanup.h"

#include "base/memory.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Either a path or a process. */
struct entry {
	char *path;
	pid_t process;
	pid_t owner; /* a child that has not yet called exec has a copy of the list */
	struct entry *next;
};

static struct entry *entries;
static atomic_flag is_locked = ATOMIC_FLAG_INIT;

/* The mask keeps a handler out of this thread, and the flag makes one in another thread wait. */
static sigset_t lock_entries(void)
{
	sigset_t all, previous_mask;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &previous_mask);
	while (atomic_flag_test_and_set(&is_locked))
		continue;
	return previous_mask;
}

static void unlock_entries(const sigset_t *previous_mask)
{
	atomic_flag_clear(&is_locked);
	pthread_sigmask(SIG_SETMASK, previous_mask, nullptr);
}

static void add_entry(struct entry value)
{
	struct entry *entry = memory_alloc(1, sizeof *entry);
	const sigset_t previous_mask = lock_entries();

	*entry = (struct entry){ value.path, value.process, getpid(), entries };
	entries = entry;
	unlock_entries(&previous_mask);
}

static void remove_entry(const char *path, pid_t process)
{
	const sigset_t previous_mask = lock_entries();
	struct entry **link = &entries;

	while (*link && ((*link)->path != path || (*link)->process != process))
		link = &(*link)->next;
	struct entry *found = *link;

	if (found)
		*link = found->next;
	unlock_entries(&previous_mask);
	free(found);
}

char *cleanup_add_path(char *path)
{
	add_entry((struct entry){ .path = path });
	return path;
}

void cleanup_drop_path(char *path)
{
	if (path)
		remove_entry(path, 0);
	free(path);
}

void cleanup_add_process(pid_t process)
{
	add_entry((struct entry){ .process = process });
}

void cleanup_drop_process(pid_t process)
{
	remove_entry(nullptr, process);
}

/* Not with opendir(), which allocates. */
static void remove_directory(const char *path)
{
	const int directory = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	struct dirent64 block[8];

	if (directory < 0)
		return;
	for (long size; (size = syscall(SYS_getdents64, directory, block, sizeof block)) > 0;)
		for (long at = 0; at < size;) {
			const struct dirent64 *file = (const struct dirent64 *)((const char *)block + at);

			unlinkat(directory, file->d_name, 0);
			at += file->d_reclen;
		}
	close(directory);
	rmdir(path);
}

void cleanup_run(void)
{
	lock_entries(); /* never unlocked, so that no other thread creates a file */
	for (const struct entry *entry = entries; entry; entry = entry->next)
		if (entry->owner == getpid() && entry->process && waitpid(entry->process, nullptr, WNOHANG) == 0) {
			kill(entry->process, SIGTERM);
			kill(entry->process, SIGCONT);
			waitpid(entry->process, nullptr, 0);
		}
	for (const struct entry *entry = entries; entry; entry = entry->next)
		if (entry->owner == getpid() && entry->path && unlink(entry->path) < 0)
			remove_directory(entry->path);
}
