#include "run/undercount.h"

bool gt_tells_of_undercount(const char *code)
{
	static const char *const codes[] = {
		"launches-lost", "spool-full", "spool-damaged",     "records-dropped", "unfinished",
		"no-cupti",      "sdk-failed", "driver-not-hooked", "process-unseen"};

	return gt_word_index(codes, GT_COUNT(codes), code) >= 0;
}

const struct gt_notice *gt_run_undercount(const struct gt_run *run)
{
	const struct gt_notice *gravest = NULL;

	GT_EACH(notice, run->notices)
		if (gt_tells_of_undercount(notice->code) &&
		    (!gravest || notice->level > gravest->level))
			gravest = notice;
	return gravest;
}
