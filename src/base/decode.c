#include "base/decode.h"

#include <iconv.h>
#include <string.h>

#include "base/files.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define NO_BREAK_SPACE "\xC2\xA0"

/* Takes `bytes`. What cannot be converted comes back as it was, and is refused for its NULs. */
static char *from_utf16(char *bytes, size_t *length)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	size_t left = *length, room = 2 * *length;
	char *text = gt_alloc(room + 1, 1), *in = bytes, *out = text;

	if ((intptr_t)converter != -1) {
		iconv(converter, &in, &left, &out, &room);
		iconv_close(converter);
	}
	free(left ? text : bytes);
	*length = left ? *length : (size_t)(out - text);
	return left ? bytes : text;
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
	char *text = gt_file_read(path, GT_LARGEST_TYPED_FILE, &length);

	if (text && (gt_starts_with(text, "\xFF\xFE") || gt_starts_with(text, "\xFE\xFF")))
		text = from_utf16(text, &length);
	if (text && strlen(text) != length) {
		gt_error_set("%s is not text; save it as UTF-8", path);
		free(text);
		return NULL;
	}
	if (text)
		tidy(text);
	return text;
}
