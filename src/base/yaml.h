/* A YAML document as a tree, with the line of each node for error messages. */
#ifndef GT_BASE_YAML_H
#define GT_BASE_YAML_H

#include <stdbool.h>
#include <stddef.h>

#include "base/memory.h"

#define GT_YAML_DEEPEST 32

enum gt_yaml_kind {
	GT_YAML_SCALAR,
	GT_YAML_LIST,
	GT_YAML_MAP
};

struct gt_yaml {
	enum gt_yaml_kind kind;
	char *key;  /* when the parent is a map */
	char *text; /* of a scalar; NULL for YAML's null */
	size_t line;
	GT_ARRAY(struct gt_yaml) children;
};

/* `origin` names the file in errors. Aliases are refused. Release with gt_yaml_free(). */
int gt_yaml_parse(struct gt_yaml *root, const char *text, size_t length, const char *origin);
/* A file of data/, parsed once and kept. One that is not valid ends the command. */
const struct gt_yaml *gt_data_yaml(const char *path);
void gt_yaml_free(struct gt_yaml *node);

/* Both give NULL for a NULL map or a missing key. */
const struct gt_yaml *gt_yaml_child(const struct gt_yaml *map, const char *key);
const char *gt_yaml_text(const struct gt_yaml *map, const char *key);

/* Whether the name matches one of a list of shell patterns. Either may be NULL. */
bool gt_matches_any(const struct gt_yaml *patterns, const char *name);

#endif
