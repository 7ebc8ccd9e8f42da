#include "base/yaml.h"

#include <fnmatch.h>
#include <string.h>
#include <yaml.h>

#include "base/data.h"
#include "base/map.h"
#include "base/text.h"

struct reader {
	yaml_parser_t parser;
	yaml_event_t event;
	const char *origin;
};

static int advance(struct reader *reader)
{
	yaml_event_delete(&reader->event);
	if (yaml_parser_parse(&reader->parser, &reader->event))
		return 0;
	return gt_fail("%s:%zu: not valid YAML: %s", reader->origin,
		       reader->parser.problem_mark.line + 1,
		       reader->parser.problem ? reader->parser.problem : "out of memory");
}

static char *scalar_text(const yaml_event_t *event)
{
	static const char *const nulls[] = {"", "~", "null", "Null", "NULL"};
	const char *text = (const char *)event->data.scalar.value;
	bool plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;

	return plain && gt_word_index(nulls, GT_COUNT(nulls), text) >= 0 ? NULL : gt_strdup(text);
}

static int read_node(struct reader *reader, struct gt_yaml *node, int depth);

static int read_children(struct reader *reader, struct gt_yaml *node, int depth)
{
	while (advance(reader) == 0) {
		yaml_event_type_t type = reader->event.type;

		if (type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT)
			return 0;

		struct gt_yaml *child = GT_PUSH(node->children);

		child->line = reader->event.start_mark.line + 1;
		if (node->kind == GT_YAML_MAP) {
			if (type != YAML_SCALAR_EVENT)
				return gt_fail("%s:%zu: a key must be plain text", reader->origin,
					       child->line);
			child->key = gt_strdup((const char *)reader->event.data.scalar.value);
			if (advance(reader))
				return -1;
		}
		if (read_node(reader, child, depth + 1))
			return -1;
	}
	return -1;
}

static int read_node(struct reader *reader, struct gt_yaml *node, int depth)
{
	if (depth > GT_YAML_DEEPEST)
		return gt_fail("%s:%zu: nested too deeply; the limit is %d levels", reader->origin,
			       node->line, GT_YAML_DEEPEST);
	switch (reader->event.type) {
	case YAML_SCALAR_EVENT:
		node->text = scalar_text(&reader->event);
		return 0;
	case YAML_SEQUENCE_START_EVENT:
		node->kind = GT_YAML_LIST;
		return read_children(reader, node, depth);
	case YAML_MAPPING_START_EVENT:
		node->kind = GT_YAML_MAP;
		return read_children(reader, node, depth);
	default:
		return gt_fail("%s:%zu: YAML aliases are not supported; write the value out",
			       reader->origin, node->line);
	}
}

static int read_document(struct reader *reader, struct gt_yaml *root)
{
	do {
		if (advance(reader))
			return -1;
	} while (reader->event.type == YAML_STREAM_START_EVENT ||
		 reader->event.type == YAML_DOCUMENT_START_EVENT);
	return reader->event.type == YAML_STREAM_END_EVENT ? 0 : read_node(reader, root, 0);
}

int gt_yaml_parse(struct gt_yaml *root, const char *text, size_t length, const char *origin)
{
	struct reader reader = {.origin = origin};

	*root = (struct gt_yaml){.line = 1};
	if (!yaml_parser_initialize(&reader.parser))
		return gt_fail("%s: out of memory", origin);
	yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, length);

	int failed = read_document(&reader, root);

	yaml_event_delete(&reader.event);
	yaml_parser_delete(&reader.parser);
	if (failed)
		gt_yaml_free(root);
	return failed;
}

const struct gt_yaml *gt_data_yaml(const char *path)
{
	static struct gt_map *parsed;
	const struct gt_data_file *file = gt_data_find(path);
	struct gt_yaml *root = gt_map_get(parsed, path, strlen(path));

	if (root != NULL)
		return root;
	root = gt_alloc(1, sizeof(*root));
	*gt_map_slot(&parsed, path, strlen(path)) = root;
	if (gt_yaml_parse(root, file->text, (size_t)(file->end - file->text), path)) {
		gt_say("this build is broken: data/%s", gt_error());
		exit(GT_EXIT_OURS);
	}
	return root;
}

void gt_yaml_free(struct gt_yaml *node)
{
	GT_EACH(child, node->children)
		gt_yaml_free(child);
	free(node->children.items);
	free(node->key);
	free(node->text);
	*node = (struct gt_yaml){0};
}

const struct gt_yaml *gt_yaml_child(const struct gt_yaml *map, const char *key)
{
	if (!map || !key)
		return NULL;
	GT_EACH(child, map->children)
		if (child->key && *child->key == *key && !strcmp(child->key, key))
			return child;
	return NULL;
}

const char *gt_yaml_text(const struct gt_yaml *map, const char *key)
{
	const struct gt_yaml *child = gt_yaml_child(map, key);

	return child ? child->text : NULL;
}

bool gt_matches_any(const struct gt_yaml *patterns, const char *name)
{
	if (patterns && name)
		GT_EACH(pattern, patterns->children)
			if (pattern->text && fnmatch(pattern->text, name, FNM_NOESCAPE) == 0)
				return true;
	return false;
}
