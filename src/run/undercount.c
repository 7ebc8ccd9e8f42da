#include "run/undercount.h"

#include "base/yaml.h"

const struct gt_notice *gt_run_undercount(const struct gt_run *run)
{
	const struct gt_notice *gravest = NULL;

	GT_EACH(notice, run->notices)
		if (gt_yaml_text(gt_data_yaml("undercount.yaml"), notice->code) &&
		    (!gravest || notice->level > gravest->level))
			gravest = notice;
	return gravest;
}
