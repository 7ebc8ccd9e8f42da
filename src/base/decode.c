#include "base/decode.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

#include "base/files.h"
#include "base/protected.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define NO_BREAK_SPACE "\xC2\xA0"

bool gt_is_utf16(const char *start)
{
	return gt_starts_with(start, "\xFF\xFE") || gt_starts_with(start, "\xFE\xFF");
}

char *gt_decoded_read(const char *path, size_t limit, size_t *length)
{
	char *bytes = gt_file_read(path, limit, length);

	gt_protect_input(path);
	if (!bytes || !gt_is_utf16(bytes))
		return bytes;

	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	size_t left = *length, room = 2 * *length;
	char *text = gt_alloc(room + 1, 1), *in = bytes, *out = text;
	bool opened = (intptr_t)converter != -1;

	/* EINVAL is a file cut short inside a character, which its reader will find cut short. */
	if (!opened ||
	    (iconv(converter, &in, &left, &out, &room) == (size_t)-1 && errno != EINVAL)) {
		gt_error_set("%s starts as UTF-16 but cannot be read as that; save it as UTF-8",
			     path);
		free(text);
		out = text = NULL;
	}
	if (opened)
		iconv_close(converter);
	free(bytes);
	*length = (size_t)(out - text);
	return text;
}

static void tidy(char *text)
{
	char *out = text;

	for (const char *in = text; *in; in++) {
		if ((unsigned char)*in >= 0x80 && gt_starts_with(in, BYTE_ORDER_MARK)) {
			in += strlen(BYTE_ORDER_MARK) - 1;
		} else if ((unsigned char)*in >= 0x80 && gt_starts_with(in, NO_BREAK_SPACE)) {
			in++;
			*out++ = ' ';
		} else if (*in == '\r') {
			in += in[1] == '\n';
			*out++ = '\n';
		} else {
			*out++ = *in;
		}
	}
	*out = '\0';
}

char *gt_typed_read(const char *path)
{
	size_t length;
	char *text = gt_decoded_read(path, GT_LARGEST_TYPED_FILE, &length);

	if (text && strlen(text) != length) {
		gt_error_set("%s is not text; save it as UTF-8", path);
		free(text);
		return NULL;
	}
	if (text)
		tidy(text);
	return text;
}
