#include "formats/out/notices.h"

#include <string.h>

#define DEVICE "device "

/* The number of the device that a text names first, or NULL. */
static const char *device_in(const char *text, size_t *length)
{
	const char *at = strstr(text, DEVICE);

	*length = at ? strspn(at + strlen(DEVICE), "0123456789") : 0;
	return *length ? at + strlen(DEVICE) : NULL;
}

static bool differ_in_device(const struct gt_notice *a, const struct gt_notice *b)
{
	size_t a_length, b_length;
	const char *in_a = device_in(a->text, &a_length), *in_b = device_in(b->text, &b_length);

	return in_a && in_b && gt_same(a->code, b->code) && in_a - a->text == in_b - b->text &&
	       strncmp(a->text, b->text, (size_t)(in_a - a->text)) == 0 &&
	       gt_same(in_a + a_length, in_b + b_length);
}

void gt_each_notice(const struct gt_run *run,
		    void (*show)(void *context, enum gt_level level, const char *text),
		    void *context)
{
	const struct gt_notice *notices = run->notices.items;
	GT_AUTO_FREE bool *is_shown = gt_alloc(run->notices.count, sizeof(*is_shown));

	for (size_t i = 0; i < run->notices.count; i++) {
		GT_AUTO_TEXT struct gt_text text = {0};
		size_t others = 0, length;

		if (is_shown[i])
			continue;
		gt_text_add(&text, "%s", notices[i].text);
		for (size_t later = i + 1; later < run->notices.count; later++) {
			const char *number = device_in(notices[later].text, &length);

			if (!number || !differ_in_device(&notices[i], &notices[later]))
				continue;
			is_shown[later] = true;
			gt_text_add(&text, "%s%.*s",
				    others++ ? ", " : ". The same holds for " DEVICE, (int)length,
				    number);
		}
		show(context, notices[i].level, text.data);
	}
}

struct screen {
	FILE *out;
	const struct gt_style *style;
};

static void put_notice(void *context, enum gt_level level, const char *text)
{
	static const char *const leads[GT_LEVEL_COUNT] = {"note: ", "warning: ", "error: "};
	static const enum gt_tint tints[GT_LEVEL_COUNT] = {GT_BOLD, GT_YELLOW, GT_RED};
	const struct screen *screen = context;

	gt_put_paragraph(screen->out, screen->style, tints[level], leads[level], text);
}

void gt_put_notices(FILE *out, const struct gt_style *style, const struct gt_run *run)
{
	gt_each_notice(run, put_notice, &(struct screen){out, style});
}

void gt_json_notices(struct gt_json *json, const struct gt_run *run)
{
	gt_json_open(json, "notices", '[');
	GT_EACH(notice, run->notices) {
		gt_json_open(json, NULL, '{');
		gt_json_text(json, "level", gt_level_names[notice->level]);
		gt_json_text(json, "code", notice->code);
		gt_json_text(json, "text", notice->text);
		gt_json_close(json, '}');
	}
	gt_json_close(json, ']');
}
