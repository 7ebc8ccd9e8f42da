#include "formats/out/notices.h"

void gt_put_notices(FILE *out, const struct gt_style *style, const struct gt_run *run)
{
	static const char *const leads[GT_LEVEL_COUNT] = {"note: ", "warning: ", "error: "};
	static const enum gt_tint tints[GT_LEVEL_COUNT] = {GT_BOLD, GT_YELLOW, GT_RED};

	GT_EACH(notice, run->notices)
		gt_put_paragraph(out, style, tints[notice->level], leads[notice->level],
				 notice->text);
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
