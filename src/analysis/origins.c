#include "analysis/origins.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/grouping.h"
#include "base/map.h"
#include "base/names.h"
#include "base/yaml.h"

#define DEEPEST_TREE 32
#define WIDEST_FUNCTION 60

enum owner {
	UNDECIDED,
	FRAMEWORK,
	INSTALLED,
	USER
};

struct known {
	struct gt_origin origin;
	uint32_t class, line; /* each numbered from 1 once it is known */
};

struct class
{
	uint32_t above;
	struct gt_origin origin;
};

struct row {
	struct gt_origin shared;
	uint32_t latest, main;
	double ns, main_ns;
	bool has_several_lines;
};

struct gt_origins {
	const struct gt_run *run;
	unsigned groupings;
	bool as_tree;
	struct known *known; /* by caller */
	GT_ARRAY(struct class) classes;
	GT_ARRAY(struct row) rows;
	GT_ARRAY(double) line_ns;
	struct gt_interner folded;
	struct gt_map *owners, *stacks, *lines, *class_positions, *line_ns_positions, *containers;
};

char *gt_place_label(const char *file, int64_t line, const char *function)
{
	GT_AUTO_FREE char *name = function ? gt_name_shorten(function, WIDEST_FUNCTION) : NULL;
	struct gt_text text = {0};

	gt_text_add(&text, "%s", file ? basename(file) : "");
	if (file && line != GT_UNKNOWN)
		gt_text_add(&text, ":%" PRId64, line);
	if (name)
		gt_text_add(&text, "%s%s", text.length ? " " : "", name);
	return gt_text_take(&text);
}

static enum owner owner_of(struct gt_origins *origins, const char *file)
{
	const struct gt_yaml *lists = gt_data_yaml("callers.yaml");
	ptrdiff_t known = gt_map_position(origins->owners, (const void *)&file, sizeof(file));

	if (known >= 0)
		return (enum owner)known;

	enum owner owner = !file                                                      ? UNDECIDED
			   : gt_matches_any(gt_yaml_child(lists, "frameworks"), file) ? FRAMEWORK
			   : gt_matches_any(gt_yaml_child(lists, "installed"), file)  ? INSTALLED
										      : USER;

	gt_map_claim(&origins->owners, (const void *)&file, sizeof(file), owner);
	return owner;
}

static const struct gt_caller *users_frame(struct gt_origins *origins,
					   const struct gt_caller *frame)
{
	const struct gt_caller *best = frame;
	enum owner nearest = UNDECIDED;

	for (; frame && nearest != USER; frame = gt_caller_at(origins->run, frame->parent)) {
		enum owner owner = owner_of(origins, frame->file);

		if (owner > nearest) {
			best = frame;
			nearest = owner;
		}
	}
	return best;
}

/* The run's texts are interned, so their addresses can stand for them. */
static uint32_t number_place(struct gt_map **map, uint32_t parent, const char *file, int64_t line,
			     const char *function, uint32_t caller)
{
	const uint64_t key[] = {parent, (uintptr_t)file, (uint64_t)line, (uintptr_t)function};

	return (uint32_t)gt_map_number(map, key, sizeof(key), caller);
}

const struct gt_origin *gt_origin_of(struct gt_origins *origins, uint32_t caller)
{
	struct known *known = &origins->known[caller];

	if (!caller || known->line)
		return &known->origin;

	const struct gt_caller *inner = gt_caller_at(origins->run, caller),
			       *own = users_frame(origins, inner);

	known->origin = (struct gt_origin){inner->op, inner->model,  inner->module, inner->phase,
					   own->file, own->function, own->line,     0};
	if (own->file)
		known->origin.stack = number_place(&origins->stacks, inner->parent, inner->file,
						   inner->line, inner->function, caller);
	known->line = number_place(&origins->lines, 0, own->file, own->line, own->function, caller);
	return &known->origin;
}

static uint32_t class_of(struct gt_origins *origins, struct gt_origin origin, uint32_t above)
{
	const uint64_t key[] = {(uintptr_t)origin.op,     (uintptr_t)origin.model,
				(uintptr_t)origin.module, (uintptr_t)origin.phase,
				(uintptr_t)origin.file,   (uintptr_t)origin.function,
				(uint64_t)origin.line,    origin.stack};
	size_t position =
		gt_map_number(&origins->class_positions, key, sizeof(key), origins->classes.count);

	if (position == origins->classes.count)
		*GT_PUSH(origins->classes) = (struct class){above, origin};
	return (uint32_t)position + 1;
}

static bool is_number(const char *part)
{
	size_t length = strcspn(part, ".");

	return length && strspn(part, "0123456789") == length;
}

/* Numbered modules with parts are taken for like layers. Those without are a Sequential's steps. */
static uint32_t class_in_tree(struct gt_origins *origins, const struct gt_origin *origin)
{
	struct gt_origin node = {
		.model = origin->model, .phase = origin->phase, .line = GT_UNKNOWN};
	GT_AUTO_TEXT struct gt_text path = {0};
	const char *part = gt_or(origin->module, "");

	node.module = origin->module ? gt_interned(&origins->folded, "") : NULL;

	uint32_t class = class_of(origins, node, 0);

	for (int depth = 0; *part && depth < DEEPEST_TREE; depth++) {
		const char *end = strchrnul(part, '.'), *next = end + (*end != '\0');
		bool folds =
			is_number(part) && gt_map_position(origins->containers, origin->module,
							   (size_t)(end - origin->module)) >= 0;

		gt_text_add(&path, "%s%.*s", path.length ? "." : "", folds ? 1 : (int)(end - part),
			    folds ? "*" : part);
		part = next;
		/* A list of layers would only repeat the row of its layers. */
		if (is_number(part) &&
		    gt_map_position(origins->containers, origin->module,
				    (size_t)(strchrnul(part, '.') - origin->module)) >= 0)
			continue;
		node.module = gt_interned(&origins->folded, path.data);
		class = class_of(origins, node, class);
	}
	return class;
}

static struct gt_origin only_grouped(const struct gt_origin *origin, unsigned by)
{
	struct gt_origin kept = GT_NO_ORIGIN;

	kept.op = by & GT_BY(OP) ? origin->op : NULL;
	kept.phase = by & (GT_BY(PHASE) | GT_BY(MODULE)) ? origin->phase : NULL;
	kept.stack = by & GT_BY(STACK) ? origin->stack : 0;
	if (by & GT_BY(MODULE)) {
		kept.model = origin->model;
		kept.module = origin->module;
	}
	if (by & GT_BY(LINE)) {
		kept.file = origin->file;
		kept.function = origin->function;
		kept.line = origin->line;
	}
	return kept;
}

uint32_t gt_origin_class(struct gt_origins *origins, uint32_t caller)
{
	struct known *known = &origins->known[caller];
	const struct gt_origin *origin = gt_origin_of(origins, caller);

	if (!known->class)
		known->class =
			origins->as_tree
				? class_in_tree(origins, origin)
				: class_of(origins, only_grouped(origin, origins->groupings), 0);
	return known->class;
}

uint32_t gt_origin_class_above(const struct gt_origins *origins, uint32_t class)
{
	return origins->classes.items[class - 1].above;
}

struct gt_origin gt_origin_of_class(const struct gt_origins *origins, uint32_t class)
{
	return origins->classes.items[class - 1].origin;
}

static void list_containers(struct gt_origins *origins)
{
	GT_EACH(caller, origins->run->callers) {
		const char *module = gt_or(caller->module, "");

		for (size_t at = 1, depth = 0; *module && module[at] && depth < DEEPEST_TREE;
		     at++) {
			if (module[at] != '.')
				continue;
			gt_map_claim(&origins->containers, module, at, 0);
			depth++;
		}
	}
}

struct gt_origins *gt_origins_open(const struct gt_run *run, unsigned groupings, bool as_tree)
{
	struct gt_origins *origins = gt_alloc(1, sizeof(*origins));

	origins->run = run;
	origins->groupings = groupings;
	origins->as_tree = as_tree;
	origins->known = gt_alloc(run->callers.count + 1, sizeof(*origins->known));
	origins->known->origin = GT_NO_ORIGIN;
	if (as_tree)
		list_containers(origins);
	return origins;
}

static void keep_shared(struct gt_origin *kept, const struct gt_origin *other)
{
	kept->op = kept->op == other->op ? kept->op : NULL;
	kept->phase = kept->phase == other->phase ? kept->phase : NULL;
	kept->model = kept->model == other->model ? kept->model : NULL;
	kept->module = kept->model && kept->module == other->module ? kept->module : NULL;
	kept->file = kept->file == other->file ? kept->file : NULL;
	kept->function = kept->function == other->function ? kept->function : NULL;
	kept->line = kept->file && kept->line == other->line ? kept->line : GT_UNKNOWN;
	kept->stack = kept->stack == other->stack ? kept->stack : 0;
}

static double *ns_of_line(struct gt_origins *origins, size_t row, uint32_t caller)
{
	const size_t key[] = {row, origins->known[caller].line};
	size_t position = gt_map_number(&origins->line_ns_positions, key, sizeof(key),
					origins->line_ns.count);

	if (position == origins->line_ns.count)
		*GT_PUSH(origins->line_ns) = 0;
	return &origins->line_ns.items[position];
}

void gt_origins_add(struct gt_origins *origins, size_t number, uint32_t caller, double ns)
{
	if (!origins->run->callers.count)
		return;

	const struct gt_origin *origin = gt_origin_of(origins, caller);

	while (origins->rows.count <= number)
		*GT_PUSH(origins->rows) = (struct row){.shared = GT_NO_ORIGIN};

	struct row *row = &origins->rows.items[number];

	if (!row->ns)
		*row = (struct row){.shared = *origin, .latest = caller, .main = caller};
	if (caller != row->latest)
		keep_shared(&row->shared, origin);
	row->latest = caller;
	row->ns += ns;
	if (!row->has_several_lines &&
	    origins->known[caller].line != origins->known[row->main].line) {
		row->has_several_lines = true;
		*ns_of_line(origins, number, row->main) = row->main_ns;
	}

	double sum = row->has_several_lines ? *ns_of_line(origins, number, caller) += ns : row->ns;

	if (sum > row->main_ns) {
		row->main = caller;
		row->main_ns = sum;
	}
}

struct gt_origin gt_origins_shared(const struct gt_origins *origins, size_t number)
{
	if (number < origins->rows.count)
		return origins->rows.items[number].shared;
	return GT_NO_ORIGIN;
}

const struct gt_origin *gt_origins_main(struct gt_origins *origins, size_t number)
{
	const struct row *row = number < origins->rows.count ? &origins->rows.items[number] : NULL;

	return row && row->main && row->main_ns > row->ns / 2 ? gt_origin_of(origins, row->main)
							      : NULL;
}

void gt_origins_close(struct gt_origins *origins)
{
	if (!origins)
		return;

	struct gt_map **maps[] = {&origins->owners,
				  &origins->stacks,
				  &origins->lines,
				  &origins->class_positions,
				  &origins->line_ns_positions,
				  &origins->containers};

	for (size_t i = 0; i < GT_COUNT(maps); i++)
		gt_map_free(maps[i], NULL);
	gt_interner_free(&origins->folded);
	free(origins->known);
	free(origins->classes.items);
	free(origins->rows.items);
	free(origins->line_ns.items);
	free(origins);
}
