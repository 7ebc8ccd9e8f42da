#include "record/targets.h"

#include "backends/catalog_set.h"
#include "base/names.h"
#include "metrics/definitions.h"
#include "metrics/formula.h"

static int check_pattern(const char *option, const char *pattern)
{
	regex_t compiled;

	if (!pattern)
		return 0;
	if (gt_pattern_compile(&compiled, pattern))
		return gt_fail("%s %s", option, gt_error());
	regfree(&compiled);
	return 0;
}

static int choose_backends(struct gt_targets *targets, const char *named)
{
	GT_EACH_BACKEND(backend)
		if (named ? gt_same((*backend)->name, named) : !(*backend)->only_when_named)
			*GT_PUSH(targets->backends) = *backend;
	if (targets->backends.count || !named)
		return 0;
	for (const struct gt_left_out *left = gt_backends_left_out; left->name; left++)
		if (gt_same(left->name, named))
			return gt_fail("this build has no %s back end: %s", named, left->why);

	GT_AUTO_FREE char *names = gt_backend_names();

	gt_error_set("there is no back end '%s'; this build has: %s", named, names);
	return -1;
}

static int choose_devices(struct gt_targets *targets, const struct gt_where *where)
{
	struct gt_machine *machine = &targets->machine;
	const struct gt_strings *wanted =
		where->devices.count ? &where->devices : &where->file_devices;

	GT_EACH(text, *wanted) {
		int64_t number = strtoll(*text, NULL, 10);

		if ((size_t)number >= machine->devices.count)
			gt_backends_probe_all(machine);
		if ((size_t)number < machine->devices.count) {
			gt_strings_intern(&targets->device_keys,
					  machine->devices.items[number].key);
			continue;
		}
		if (!where->devices.count &&
		    (targets->device_keys.count || text + 1 < wanted->items + wanted->count))
			continue;

		GT_AUTO_TEXT struct gt_text known = {0};

		GT_EACH(device, machine->devices)
			gt_text_add(&known, "%s%d (%s)", known.length ? ", " : "",
				    (int)device->index, device->name ? device->name : device->key);
		gt_error_set("there is no device %s; this machine has: %s", *text,
			     known.length ? known.data : "none");
		return -1;
	}
	return 0;
}

bool gt_targets_use(const struct gt_targets *targets, const struct gt_source *source)
{
	const char *key = targets->machine.devices.items[source->device].key;

	if (targets->device_keys.count && gt_strings_find(&targets->device_keys, key) < 0)
		return false;
	GT_EACH(backend, targets->backends)
		if (gt_same((*backend)->name, source->backend))
			return true;
	return false;
}

struct gt_target *gt_target_of(const struct gt_targets *targets, const struct gt_source *source)
{
	GT_EACH(target, targets->chips)
		if (gt_same(target->backend->name, source->backend) &&
		    gt_same(target->chip, source->chip))
			return target;
	return NULL;
}

static void add_targets(struct gt_targets *targets)
{
	GT_EACH(source, targets->machine.sources) {
		const struct gt_backend *backend = gt_backend_find(source->backend);

		if (!source->chip || !backend->plan || !gt_targets_use(targets, source) ||
		    gt_target_of(targets, source))
			continue;

		struct gt_target *target = GT_PUSH(targets->chips);

		target->backend = backend;
		target->chip = gt_strdup(source->chip);
		target->catalog = gt_backend_catalog(backend, source->chip, &targets->machine);
		if (!target->catalog)
			target->failure = gt_strdup(gt_error());
	}
}

static int check_names(struct gt_targets *targets, const struct gt_counting *counting,
		       const struct gt_run *run)
{
	GT_AUTO(gt_catalog_set_free)
	struct gt_catalog_set set = {.machine = &targets->machine,
				     .definitions = &counting->definitions};

	GT_EACH(target, targets->chips)
		gt_catalog_set_lend(&set, target->catalog);

	int failed = gt_catalog_set_add(&set, NULL, NULL) || gt_catalog_set_check_definitions(&set);

	GT_EACH(name, run->metrics)
		failed = failed || gt_catalog_set_find(&set, *name) < 0;
	return failed ? -1 : 0;
}

int gt_targets_find(struct gt_targets *targets, const struct gt_request *request)
{
	const struct gt_where *where = &request->where;

	if (request->filter.range && !*request->filter.range)
		return gt_fail("--range needs the name of a range; `stat --by range` lists them");
	if (where->cold_caches && !gt_same(where->backend, "sim"))
		return gt_fail("--cold-caches needs --backend sim, since a real GPU's caches are "
			       "left as the program has them");
	if (check_pattern("--kernel", request->filter.kernel) ||
	    check_pattern("--never-count", request->counting.never_count) ||
	    choose_backends(targets, where->backend) ||
	    gt_machine_scan(&targets->machine, where->sysfs, request->command.items[0]))
		return -1;
	gt_pairs_set(&targets->machine.facts, GT_FACT_ARCH, where->arch);
	if (where->cold_caches)
		gt_pairs_set(&targets->machine.facts, GT_FACT_COLD_CACHES, "1");
	GT_EACH(backend, targets->backends)
		if ((*backend)->plan && (where->backend || !(*backend)->may_count ||
					 (*backend)->may_count(&targets->machine)))
			gt_backend_probe(*backend, &targets->machine);
	if (choose_devices(targets, where))
		return -1;
	add_targets(targets);
	GT_EACH(target, targets->chips)
		if (target->catalog)
			gt_definitions_apply(&request->counting.definitions, target->catalog);
	return 0;
}

/* A chip that cannot be planned for is still timed. */
static void plan_target(struct gt_target *target, const struct gt_machine *machine,
			const struct gt_counting *counting, const struct gt_run *run)
{
	target->plan.fewest = counting->fewest_passes;
	target->plan.sets = &counting->sets;
	if (gt_plan_resolve(&target->plan, target->catalog, &run->metrics) ||
	    (counting->per_kernel && target->plan.needs.count &&
	     target->backend->plan(&target->plan, target->catalog, machine, counting->passes))) {
		target->failure = gt_strdup(gt_error());
		gt_plan_free(&target->plan);
	}
}

static bool is_users(const struct gt_definitions *definitions, const struct gt_metric *metric)
{
	GT_EACH(definition, *definitions)
		if (gt_same(definition->name, metric->name) &&
		    gt_same(definition->origin, metric->origin))
			return true;
	return false;
}

static void store_installed(const struct gt_target *target, const struct gt_definitions *users,
			    struct gt_run *run)
{
	GT_EACH(name, run->metrics) {
		struct gt_formula formula;

		gt_formula_compile(&formula, target->catalog, *name);
		GT_EACH(part, formula.parts)
			if ((*part)->foreign && !is_users(users, *part))
				gt_definition_store(
					&(struct gt_definition){.name = (*part)->name,
								.formula = (*part)->formula,
								.unit = (*part)->unit,
								.chips = target->chip},
					&run->settings);
		gt_formula_free(&formula);
	}
}

int gt_targets_plan(struct gt_targets *targets, const struct gt_counting *counting,
		    struct gt_run *run)
{
	if (gt_groups_expand(&run->request, &run->metrics))
		return -1;
	if (!counting->metrics.count) {
		gt_definitions_name(&counting->definitions, &run->request);
		gt_definitions_name(&counting->definitions, &run->metrics);
	}
	if (check_names(targets, counting, run))
		return -1;
	GT_EACH(target, targets->chips) {
		if (target->catalog && !target->sampled)
			plan_target(target, &targets->machine, counting, run);
		if (target->catalog)
			store_installed(target, &counting->definitions, run);
	}
	GT_EACH(definition, counting->definitions)
		gt_definition_store(definition, &run->settings);
	return 0;
}

void gt_targets_free(struct gt_targets *targets)
{
	GT_EACH(target, targets->chips) {
		gt_catalog_close(target->catalog);
		gt_plan_free(&target->plan);
		free(target->chip);
		free(target->failure);
	}
	gt_strings_free(&targets->device_keys);
	gt_machine_free(&targets->machine);
	free(targets->chips.items);
	free(targets->backends.items);
}
