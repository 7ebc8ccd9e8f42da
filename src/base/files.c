#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/units.h"

#define BLOCK_SIZE 65536

char *gt_file_read(const char *path, size_t limit, size_t *length)
{
	struct gt_text text = {0};
	char block[BLOCK_SIZE];
	int descriptor = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t got = -1;

	while (descriptor >= 0 && text.length <= limit &&
	       (got = read(descriptor, block, sizeof(block))) > 0)
		gt_text_append(&text, block, (size_t)got);
	if (got < 0)
		gt_error_set("cannot read %s: %s", path, strerror(errno));
	else if (got > 0)
		gt_error_set("%s is too large; the limit is %s", path,
			     gt_scaled(limit, "bytes").text);
	if (descriptor >= 0)
		close(descriptor);
	if (got) {
		free(text.data);
		return NULL;
	}
	if (length)
		*length = text.length;
	return gt_text_take(&text);
}

char *gt_file_line(const char *folder, const char *name)
{
	GT_AUTO_FREE char *path = gt_format("%s/%s", folder, name);
	char *text = gt_file_read(path, BLOCK_SIZE, NULL);

	if (text)
		text[strcspn(text, "\r\n")] = '\0';
	return text;
}

int gt_write_all(int descriptor, const void *data, size_t length)
{
	for (const char *next = data; length;) {
		ssize_t written = write(descriptor, next, length);

		if (written < 0 && errno != EINTR)
			return -1;
		if (written > 0) {
			next += written;
			length -= (size_t)written;
		}
	}
	return 0;
}

int gt_file_append(const char *path, int descriptor)
{
	char block[BLOCK_SIZE];
	int source = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t got = -1;

	while (source >= 0 && (got = read(source, block, sizeof(block))) > 0)
		if (gt_write_all(descriptor, block, (size_t)got))
			break;
	if (got)
		gt_error_set("cannot copy %s: %s", path, strerror(errno));
	if (source >= 0)
		close(source);
	return got ? -1 : 0;
}

/* Fills a file beside `path`, from the file `source` or else from `data`, and renames it. */
static int replace(const char *path, const char *source, const void *data, size_t length)
{
	GT_AUTO_FREE char *draft = gt_format("%s.XXXXXX", path);
	int descriptor = mkostemp(draft, O_CLOEXEC);
	int failed = descriptor < 0;

	if (!failed) {
		failed = source ? gt_file_append(source, descriptor)
				: gt_write_all(descriptor, data, length);
		failed |= close(descriptor);
	}
	if (failed || rename(draft, path)) {
		failed = gt_fail("cannot write %s: %s", path, strerror(errno));
		if (descriptor >= 0)
			unlink(draft);
	}
	return failed;
}

int gt_file_replace(const char *path, const void *data, size_t length)
{
	return replace(path, NULL, data, length);
}

int gt_file_copy(const char *from, const char *to)
{
	return replace(to, from, NULL, 0);
}

int gt_file_move(const char *from, const char *to)
{
	if (rename(from, to) == 0)
		return 0;
	if (gt_file_copy(from, to))
		return -1;
	unlink(from);
	return 0;
}

int gt_folder_make(const char *path, mode_t mode)
{
	GT_AUTO_FREE char *partial = gt_format("%s/", path);
	int failed = 0;

	for (char *slash = strchr(partial + 1, '/'); slash && !failed;
	     slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		if (mkdir(partial, mode) && errno != EEXIST)
			failed = gt_fail("cannot make the folder %s: %s", partial, strerror(errno));
		*slash = '/';
	}
	return failed;
}

void gt_glob(struct gt_strings *paths, const char *pattern)
{
	glob_t found;

	if (glob(pattern, 0, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++)
		gt_strings_intern(paths, found.gl_pathv[i]);
	globfree(&found);
}

void gt_glob_under(struct gt_strings *paths, const char *folder, const char *pattern)
{
	GT_AUTO_TEXT struct gt_text whole = {0};

	for (const char *c = folder; *c; c++)
		gt_text_add(&whole, "%s%c", strchr("*?[\\", *c) ? "\\" : "", *c);
	gt_text_add(&whole, "/%s", pattern);
	gt_glob(paths, whole.data);
}

char *gt_program_path(const char *program)
{
	const char *search = getenv("PATH");
	struct gt_strings folders = {0};
	char *path = NULL;

	if (strchr(program, '/'))
		return gt_strdup(program);
	gt_strings_split(&folders, gt_or(search, "/usr/bin:/bin"), ":");
	GT_EACH(folder, folders) {
		path = gt_format("%s/%s", *folder, program);
		if (access(path, X_OK) == 0)
			break;
		free(path);
		path = NULL;
	}
	gt_strings_free(&folders);
	return path;
}

char *gt_installed_file(const char *name)
{
	GT_AUTO_FREE char *command = realpath("/proc/self/exe", NULL);
	char *slash = command ? strrchr(command, '/') : NULL;

	if (slash)
		*slash = '\0';

	GT_AUTO_FREE char *guess = gt_format("%s/../lib/gputally/%s", slash ? command : ".", name);
	char *path = realpath(guess, NULL);

	if (!path)
		gt_error_set("%s is missing; install gputally again", guess);
	return path;
}

char *gt_user_folder(const char *variable, const char *under_home)
{
	const char *base = getenv(variable), *home = getenv("HOME");

	if (base && *base == '/')
		return gt_format("%s/gputally", base);
	return home && *home ? gt_format("%s/%s/gputally", home, under_home) : NULL;
}
