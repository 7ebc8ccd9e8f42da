#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/host.h"
#include "base/shared/ranks.h"
#include "base/text.h"

#define OUTPUT_OPTION                                                                              \
	{                                                                                          \
		"output", 'o', "FILE", gt_read_text, offsetof(struct gt_output, path),             \
			"write to FILE; - is standard output"                                      \
	}

const struct gt_option gt_output_options[] = {OUTPUT_OPTION, {0}};

const struct gt_option gt_table_or_json_options[] = {
	{"format", 'f', "FORMAT", gt_read_text, offsetof(struct gt_output, format),
	 "table or json"},
	OUTPUT_OPTION,
	{0},
};

static bool names_file(const struct gt_output *output)
{
	return output->path && !gt_same(output->path, "-");
}

bool gt_output_personalise(struct gt_output *output)
{
	struct gt_text path = {0};
	int64_t rank = gt_launcher_rank();
	bool personal = false;

	if (!output->path)
		return false;
	for (const char *c = output->path; *c; c++) {
		char code = c[0] == '%' && c[1] && strchr("rhp%", c[1]) ? *++c : '\0';

		if (code == 'h')
			gt_text_add(&path, "%s", gt_host().name);
		else if (code == 'p')
			gt_text_add(&path, "%d", (int)getpid());
		else if (code == 'r')
			gt_text_add(&path, "%" PRId64, rank < 0 ? 0 : rank);
		else
			gt_text_append(&path, c, 1);
		personal |= code && code != '%';
	}
	output->path = output->own_path = gt_text_take(&path);
	return personal;
}

/* A stream of our own, since standard error has no buffer. */
static int open_descriptor(struct gt_output *output, FILE *by_default)
{
	if (!names_file(output))
		return fcntl(output->path ? STDOUT_FILENO : fileno(by_default), F_DUPFD_CLOEXEC, 0);
	if (gt_same(output->path, "/dev/stdout") || gt_same(output->path, "/dev/stderr"))
		return open(output->path, O_WRONLY | O_APPEND | O_CLOEXEC);

	int descriptor = open(output->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

	output->created = descriptor >= 0;
	return descriptor >= 0 ? descriptor
			       : open(output->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
}

int gt_output_open(struct gt_output *output, FILE *by_default)
{
	int descriptor = open_descriptor(output, by_default);

	output->stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
	if (output->stream)
		return 0;
	return gt_fail("cannot write %s: %s; give -o a file in a folder that exists and is yours",
		       output->path ? output->path : "the report", strerror(errno));
}

FILE *gt_output_start(struct gt_output *output)
{
	int descriptor = fileno(output->stream);

	output->started = true;
	/* Pipes and devices refuse, and need not be emptied. */
	if (names_file(output) && !(fcntl(descriptor, F_GETFL) & O_APPEND) &&
	    ftruncate(descriptor, 0))
		errno = 0;
	return output->stream;
}

int gt_output_close(struct gt_output *output)
{
	if (!output->stream)
		return 0;

	bool failed = ferror(output->stream) | (fclose(output->stream) != 0);

	output->stream = NULL;
	if (output->created && !output->started)
		unlink(output->path);
	/* A reader such as `head` that has seen enough is no failure. */
	if (!failed || errno == EPIPE)
		return 0;
	return gt_fail("cannot write %s: %s", names_file(output) ? output->path : "the report",
		       strerror(errno));
}

int gt_output_choose(const struct gt_output *output, const char *const *formats, size_t count)
{
	const char *dot = output->path ? strrchr(output->path, '.') : NULL;

	if (output->format) {
		int position = gt_choose_word(formats, count, output->format);

		return position < 0 ? gt_fail("--format: %s", gt_error()) : position;
	}
	for (size_t i = 0; dot && i < count; i++)
		if (strcasecmp(dot + 1, formats[i]) == 0 ||
		    (strcasecmp(dot, ".md") == 0 && gt_same(formats[i], "markdown")))
			return (int)i;
	return 0;
}

int gt_output_wants_json(const struct gt_output *output)
{
	static const char *const formats[] = {"table", "json"};

	return gt_output_choose(output, formats, GT_COUNT(formats));
}
