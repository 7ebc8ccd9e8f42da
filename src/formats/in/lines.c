#include "formats/in/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/decode.h"
#include "base/files.h"

#define FIRST_CAPACITY (128 << 10)
#define LARGEST_UTF16_FILE ((size_t)1 << 30)

static ssize_t read_some(int descriptor, void *into, size_t room)
{
	ssize_t got;

	do
		got = read(descriptor, into, room);
	while (got < 0 && errno == EINTR);
	return got;
}

static int refill(struct gt_lines *lines)
{
	lines->end -= lines->start;
	memmove(lines->buffer, lines->buffer + lines->start, lines->end);
	lines->start = 0;
	if (lines->end >= GT_LONGEST_LINE) {
		lines->number++;
		return gt_lines_fail(lines, "the line is longer than the limit of %d MiB",
				     GT_LONGEST_LINE >> 20);
	}
	if (lines->end == lines->capacity)
		lines->buffer = gt_realloc(lines->buffer, (lines->capacity *= 2) + 1, 1);

	ssize_t got = read_some(lines->descriptor, lines->buffer + lines->end,
				lines->capacity - lines->end);

	if (got < 0)
		return gt_fail("cannot read %s: %s", lines->name, strerror(errno));
	lines->end += (size_t)got;
	lines->buffer[lines->end] = '\0';
	lines->drained = !got;
	return 0;
}

int gt_lines_open(struct gt_lines *lines, const char *path, const char *name)
{
	*lines = (struct gt_lines){.descriptor = open(path, O_RDONLY | O_CLOEXEC),
				   .name = name,
				   .buffer = gt_realloc(NULL, FIRST_CAPACITY + 1, 1),
				   .capacity = FIRST_CAPACITY};
	if (lines->descriptor < 0)
		return gt_fail("cannot read %s: %s", name, strerror(errno));
	if (refill(lines))
		return -1;
	/* A progress bar has carriage returns too, so one line feed settles it. */
	lines->line_end =
		memchr(lines->buffer, '\n', lines->end) || !memchr(lines->buffer, '\r', lines->end)
			? '\n'
			: '\r';
	return 0;
}

/* Drops NULs, and the colour codes of a terminal's log. Gives the new end. */
static char *clean(char *text, const char *end)
{
	char *out = text;

	for (const char *at = text; at < end; at++) {
		if (*at == '\x1b' && at[1] == '[') {
			const char *last = at + 2 + strspn(at + 2, "0123456789;?");

			at = last < end ? last : end - 1;
		} else if (*at) {
			*out++ = *at;
		}
	}
	*out = '\0';
	return out;
}

int gt_lines_next(struct gt_lines *lines)
{
	char *end;

	if (lines->again) {
		lines->again = false;
		return 1;
	}
	while (!(end = memchr(lines->buffer + lines->start, lines->line_end,
			      lines->end - lines->start)) &&
	       !lines->drained)
		if (refill(lines))
			return -1;
	if (lines->start == lines->end)
		return 0;
	lines->text = lines->buffer + lines->start;
	lines->unended = !end;
	lines->start = end ? (size_t)(end + 1 - lines->buffer) : lines->end;
	end = end ? end : lines->buffer + lines->end;
	while (end > lines->text && (end[-1] == '\r' || end[-1] == '\x1a' || !end[-1]))
		end--;
	*end = '\0';
	if (strchrnul(lines->text, '\x1b') < end)
		end = clean(lines->text, end);
	/* Files that were joined have a byte order mark in the middle. */
	while (lines->text[0] == '\xef' && gt_starts_with(lines->text, "\xef\xbb\xbf"))
		lines->text += 3;
	lines->length = (size_t)(end - lines->text);
	lines->number++;
	return 1;
}

void gt_lines_close(struct gt_lines *lines)
{
	if (lines->buffer && lines->descriptor >= 0)
		close(lines->descriptor);
	free(lines->buffer);
	lines->buffer = NULL;
}

int gt_lines_locate(const struct gt_lines *lines)
{
	return lines->number ? gt_fail("%s:%" PRId64 ": %s", lines->name, lines->number, gt_error())
			     : gt_fail("%s: %s", lines->name, gt_error());
}

bool gt_lines_are_binary(const struct gt_lines *lines)
{
	static const char in_text[] = {'\a', '\b', '\t', '\n', '\f', '\r', '\x1b'};
	size_t controls = 0;

	for (size_t i = lines->start; i < lines->end; i++)
		controls += (unsigned char)lines->buffer[i] < ' ' &&
			    !memchr(in_text, lines->buffer[i], sizeof(in_text));
	/* Random bytes have about a tenth. */
	return controls > (lines->end - lines->start) / 20;
}

char *gt_plain_file(const char *path, const char *spare)
{
	const char *plain = path;
	struct gt_lines lines;
	int failed = gt_lines_open(&lines, plain, path);

	if (!failed && gt_is_utf16(lines.buffer)) {
		size_t length;
		GT_AUTO_FREE char *text = gt_decoded_read(plain, LARGEST_UTF16_FILE, &length);

		failed = !text || gt_file_replace(spare, text, length);
		plain = spare;
	}
	gt_lines_close(&lines);
	return failed ? NULL : gt_strdup(plain);
}

char *gt_trim(char *text)
{
	text += strspn(text, " \t");
	for (size_t length = strlen(text); length && strchr(" \t", text[length - 1]);)
		text[--length] = '\0';
	return text;
}
