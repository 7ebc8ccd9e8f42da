/* Before the program starts: which back ends and devices, whether the names exist, which passes. */
#include "backends/shelf.h"
#include "core/names.h"
#include "session/stage.h"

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

static int choose_backends(struct gt_session *session)
{
	const char *named = session->request->backend;

	for (const struct gt_backend *const *backend = gt_backends; *backend; backend++)
		if (named ? gt_same((*backend)->name, named) : !(*backend)->only_when_named)
			*GT_PUSH(session->backends) = *backend;
	if (session->backends.count || !named)
		return 0;
	for (const struct gt_left_out *left = gt_backends_left_out; left->name; left++)
		if (gt_same(left->name, named))
			return gt_fail("this build has no %s back end: %s", named, left->why);

	char *names = gt_backend_names();

	gt_error_set("there is no back end '%s'; this build has: %s", named, names);
	free(names);
	return -1;
}

static int choose_devices(struct gt_session *session)
{
	struct gt_machine *machine = &session->machine;
	const struct gt_request *request = session->request;
	const struct gt_strings *wanted =
		request->devices.count ? &request->devices : &request->file_devices;

	GT_EACH(text, *wanted) {
		int64_t number = strtoll(*text, NULL, 10);

		if ((size_t)number >= machine->devices.count)
			gt_backends_probe_all(machine);
		if ((size_t)number < machine->devices.count) {
			gt_strings_intern(&session->device_keys,
					  machine->devices.items[number].key);
			continue;
		}
		if (!request->devices.count &&
		    (session->device_keys.count || text + 1 < wanted->items + wanted->count))
			continue;

		struct gt_text known = {0};

		GT_EACH(device, machine->devices)
			gt_text_add(&known, "%s%d (%s)", known.length ? ", " : "",
				    (int)device->index, device->name ? device->name : device->key);
		gt_error_set("there is no device %s; this machine has: %s", *text,
			     known.length ? known.data : "none");
		free(known.data);
		return -1;
	}
	return 0;
}

bool gt_session_uses(const struct gt_session *session, const struct gt_source *source)
{
	const char *key = session->machine.devices.items[source->device].key;

	if (session->device_keys.count && gt_strings_find(&session->device_keys, key) < 0)
		return false;
	GT_EACH(backend, session->backends)
		if (gt_same((*backend)->name, source->backend))
			return true;
	return false;
}

struct gt_target *gt_session_target(struct gt_session *session, const struct gt_backend *backend,
				    const char *chip)
{
	GT_EACH(target, session->targets)
		if (target->backend == backend && gt_same(target->chip, chip))
			return target;
	return NULL;
}

static void add_targets(struct gt_session *session)
{
	GT_EACH(source, session->machine.sources) {
		const struct gt_backend *backend = gt_backend_find(source->backend);

		if (!source->chip || !backend->plan || !gt_session_uses(session, source) ||
		    gt_session_target(session, backend, source->chip))
			continue;

		struct gt_target *target = GT_PUSH(session->targets);

		target->backend = backend;
		target->chip = gt_strdup(source->chip);
		target->catalog = gt_backend_catalog(backend, source->chip, &session->machine);
		if (!target->catalog)
			target->failure = gt_strdup(gt_error());
	}
}

static int check_names(struct gt_session *session)
{
	struct gt_shelf shelf = {.machine = &session->machine,
				 .definitions = &session->request->definitions};

	GT_EACH(target, session->targets)
		gt_shelf_lend(&shelf, target->catalog);

	int failed = gt_shelf_add(&shelf, NULL, NULL) || gt_shelf_check_definitions(&shelf);

	GT_EACH(name, session->run.metrics)
		failed = failed || gt_shelf_find(&shelf, *name) < 0;
	gt_shelf_free(&shelf);
	return failed ? -1 : 0;
}

/* A chip that cannot be planned for is still timed. */
static void plan_target(struct gt_session *session, struct gt_target *target)
{
	if (target->failure || target->taken)
		return;
	if (gt_plan_resolve(&target->plan, target->catalog, &session->run.metrics) ||
	    (session->request->per_kernel && target->plan.needs.count &&
	     target->backend->plan(&target->plan, target->catalog, &session->machine,
				   session->request->passes))) {
		target->failure = gt_strdup(gt_error());
		gt_plan_free(&target->plan);
	}
}

int gt_session_plan(struct gt_session *session)
{
	const struct gt_request *request = session->request;

	if (check_pattern("--kernel", request->kernel) ||
	    check_pattern("--never-count", request->never_count) || choose_backends(session) ||
	    gt_groups_expand(&session->run.request, &session->run.metrics) ||
	    gt_machine_scan(&session->machine, request->sysfs, request->command.items[0]))
		return -1;
	gt_pairs_set(&session->machine.facts, GT_FACT_ARCH, request->arch);
	GT_EACH(backend, session->backends)
		if ((*backend)->plan && (request->backend || !(*backend)->may_count ||
					 (*backend)->may_count(&session->machine)))
			gt_backend_probe(*backend, &session->machine);
	if (choose_devices(session))
		return -1;
	add_targets(session);
	if (gt_stages_run(session, GT_BEFORE_PLANNING) || check_names(session))
		return -1;
	GT_EACH(target, session->targets)
		plan_target(session, target);
	return 0;
}
