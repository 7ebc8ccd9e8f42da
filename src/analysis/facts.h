/* Numbers about a device: its own properties, and what data/known/devices.yaml says of its kind. */
#ifndef GT_ANALYSIS_FACTS_H
#define GT_ANALYSIS_FACTS_H

#include "core/run.h"
#include "core/yaml.h"

struct gt_facts {
	struct gt_yaml data;
	const struct gt_device *device;
	const char *backend, *chip;
	const struct gt_pairs *own; /* formulas that come before all others, or NULL */
	const char *mode;           /* NULL unless it is set later */
};

/* The device and source must outlive the facts. Release them also after a failure. */
int gt_facts_init(struct gt_facts *facts, const struct gt_device *device,
		  const struct gt_source *source);
void gt_facts_free(struct gt_facts *facts);

/* The value of a name or a formula. NAN when it is NULL, or needs something that is not known. */
gt_number gt_fact(const struct gt_facts *facts, const char *formula);

/* Whether the name matches one of a list of shell patterns. Either may be NULL. */
bool gt_matches_any(const struct gt_yaml *patterns, const char *name);
/* Parses a file of data/. */
int gt_data_yaml(struct gt_yaml *root, const char *path);

/* The portable metric that a vendor's name stands for, and its units in one of those; or NULL. */
const char *gt_same_as(const struct gt_facts *facts, const char *name, gt_number *scale);

#endif
