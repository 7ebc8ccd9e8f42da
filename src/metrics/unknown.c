#include "metrics/unknown.h"

#include "metrics/definitions.h"

static int refuse(struct gt_nearest *nearest)
{
	const char *wanted = nearest->wanted;
	GT_AUTO_STRINGS struct gt_strings groups = {0};

	gt_groups_list(&groups);
	GT_EACH(group, groups)
		gt_nearest_offer(nearest, *group);

	GT_AUTO_FREE char *names = gt_nearest_take(nearest),
			  *group_names = gt_strings_join(&groups, ", ");

	if (names)
		gt_error_set("unknown metric '%s'; did you mean %s?", wanted, names);
	else
		gt_error_set(
			"unknown metric '%s'; give a portable metric, the vendor's own name for "
			"a counter, or a group: %s",
			wanted, group_names);
	return -1;
}

static int check(const char *name, const struct gt_catalogs *catalogs,
		 const struct gt_strings *known)
{
	struct gt_nearest nearest = {.wanted = name};

	if (gt_strings_find(known, name) >= 0)
		return 0;
	GT_EACH(catalog, *catalogs)
		if (!*catalog || gt_catalog_find(*catalog, name))
			return 0;
	GT_EACH(catalog, *catalogs) {
		/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a NULL one has returned. */
		if ((*catalog)->offer)
			(*catalog)->offer(*catalog, &nearest);
		GT_EACH(metric, (*catalog)->metrics)
			gt_nearest_offer(&nearest, (*metric)->name);
	}
	GT_EACH(other, *known)
		gt_nearest_offer(&nearest, *other);
	return refuse(&nearest);
}

int gt_check_metrics(const struct gt_strings *names, const struct gt_catalogs *catalogs,
		     const struct gt_strings *known)
{
	GT_EACH(name, *names)
		if (check(*name, catalogs, known))
			return -1;
	return 0;
}
