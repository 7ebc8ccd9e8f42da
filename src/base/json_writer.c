#include "base/json_writer.h"

#include <math.h>

#include "base/shared/vocabulary.h"

static void write_string(FILE *out, const char *text)
{
	putc_unlocked('"', out);
	while (*text) {
		uint32_t code = (unsigned char)*text;
		size_t length = code < 0x80 ? 1 : gt_utf8_decode(text, &code);

		if (!length)
			fputs("\\ufffd", out);
		else if (code == '"' || code == '\\')
			fprintf(out, "\\%c", (int)code);
		else if (code < ' ' || (code >= 0x7f && code < 0xa0) ||
			 (code == '<' && (text[1] == '/' || text[1] == '!')))
			fprintf(out, "\\u%04x", (unsigned)code);
		else if (length == 1)
			putc_unlocked((int)code, out);
		else
			fwrite(text, 1, length, out);
		text += length ? length : 1;
	}
	putc_unlocked('"', out);
}

static void begin_member(struct gt_json *json, const char *key)
{
	if (json->has_member)
		putc_unlocked(',', json->out);
	if (json->depth && json->depth <= json->spread)
		fprintf(json->out, "\n%*s", 2 * json->depth, "");
	else if (json->has_member)
		putc_unlocked(' ', json->out);
	json->has_member = true;
	if (key) {
		write_string(json->out, key);
		fputs_unlocked(": ", json->out);
	}
}

void gt_json_open(struct gt_json *json, const char *key, char bracket)
{
	begin_member(json, key);
	putc_unlocked(bracket, json->out);
	json->depth++;
	json->has_member = false;
}

void gt_json_close(struct gt_json *json, char bracket)
{
	if (json->depth-- <= json->spread && json->has_member)
		fprintf(json->out, "\n%*s", 2 * json->depth, "");
	putc_unlocked(bracket, json->out);
	json->has_member = json->depth > 0;
	if (!json->depth)
		putc_unlocked('\n', json->out);
}

void gt_json_text(struct gt_json *json, const char *key, const char *text)
{
	begin_member(json, key);
	if (text)
		write_string(json->out, text);
	else
		fputs_unlocked("null", json->out);
}

void gt_json_number(struct gt_json *json, const char *key, gt_number number)
{
	begin_member(json, key);
	fputs_unlocked(isfinite(number) ? gt_exact(number).text : "null", json->out);
}

void gt_json_integer(struct gt_json *json, const char *key, int64_t number)
{
	gt_json_number(json, key, number == GT_UNKNOWN ? NAN : (gt_number)number);
}

void gt_json_boolean(struct gt_json *json, const char *key, bool truth)
{
	begin_member(json, key);
	fputs_unlocked(truth ? "true" : "false", json->out);
}

void gt_json_strings(struct gt_json *json, const char *key, const struct gt_strings *list)
{
	gt_json_open(json, key, '[');
	GT_EACH(text, *list)
		gt_json_text(json, NULL, *text);
	gt_json_close(json, ']');
}

void gt_json_pairs(struct gt_json *json, const char *key, const struct gt_pairs *pairs)
{
	gt_json_open(json, key, '{');
	GT_EACH(pair, *pairs)
		gt_json_text(json, pair->key, pair->value);
	gt_json_close(json, '}');
}

void gt_json_size(struct gt_json *json, const char *key, const uint64_t size[3])
{
	if (!size[0]) {
		gt_json_text(json, key, NULL);
		return;
	}
	gt_json_open(json, key, '[');
	for (int i = 0; i < 3; i++)
		gt_json_number(json, NULL, (gt_number)size[i]);
	gt_json_close(json, ']');
}
