#include "doctor/bisect.h"

#include <string.h>

#include "doctor/fault.h"

#define UNPROFILED_LIMIT_NS (600 * GT_NS_PER_S)
/* Without --timeout, a profiled run may take this long beside the unprofiled one. */
#define SLOWDOWN 20
#define GRACE_NS (30 * GT_NS_PER_S)

struct search {
	struct gt_bisection *bisection;
	struct gt_session planned; /* never run; it knows the devices and each metric's counters */
	/* The smallest request that has failed. It owns its lists of metrics and devices. */
	struct gt_request request;
	struct gt_trial failure;
	bool stopped; /* by an error of ours */
};

static void add_step(struct search *search, const struct gt_step *step)
{
	struct gt_bisection *bisection = search->bisection;

	*GT_PUSH(bisection->steps) = *step;
	if (bisection->show)
		bisection->show(bisection->context, step);
}

static bool perform(struct search *search, struct gt_trial *trial, const struct gt_request *request)
{
	search->stopped =
		search->stopped || gt_trial_start(trial, request) || gt_trial_finish(trial);
	return !search->stopped;
}

/* A crash is run once more, traced, to see where it is. */
static void locate(struct search *search, struct gt_trial *trial, const struct gt_request *request)
{
	struct gt_trial again = {.bare = trial->bare, .locate = true};

	if (gt_run_has_crashed(&trial->file->run) && perform(search, &again, request) &&
	    gt_run_has_crashed(&again.file->run)) {
		gt_trial_free(trial);
		*trial = again;
	} else {
		gt_trial_free(&again);
	}
}

static void copy_list(struct gt_strings *to, const struct gt_strings *from)
{
	struct gt_strings copy = gt_strings_copy(from);

	gt_strings_free(to);
	*to = copy;
}

/* Whether the program fails with this request, which then becomes the smallest. */
static bool fails(struct search *search, const struct gt_request *request)
{
	struct gt_trial trial = {0};
	bool ran = perform(search, &trial, request);
	bool failed = ran && gt_run_exit_status(&trial.file->run);

	if (ran)
		add_step(search, &(struct gt_step){gt_recipe_of(request), gt_trial_ending(&trial),
						   failed, false});
	if (!failed) {
		gt_trial_free(&trial);
		return false;
	}
	gt_trial_free(&search->failure);
	search->failure = trial;
	search->request.counting.per_kernel = request->counting.per_kernel;
	search->request.counting.passes = request->counting.passes;
	search->request.counting.mode = request->counting.mode;
	search->request.counting.interval_ns = request->counting.interval_ns;
	copy_list(&search->request.counting.metrics, &request->counting.metrics);
	copy_list(&search->request.where.devices, &request->where.devices);
	return true;
}

static bool fails_with_metrics(struct search *search, const struct gt_strings *metrics)
{
	struct gt_request request = search->request;

	request.counting.metrics = *metrics;
	return fails(search, &request);
}

/* Tries each name alone, and else leaves out each that the failure does not need. */
static void narrow(struct search *search, const struct gt_strings *names)
{
	struct gt_strings needed = {0};

	GT_EACH(name, *names)
		if (fails_with_metrics(search, &(struct gt_strings){name, 1, 1}))
			return;
	copy_list(&needed, names);
	for (size_t i = names->count; i-- && needed.count > 2 && !search->stopped;) {
		GT_AUTO_STRINGS struct gt_strings others = {0};

		GT_EACH(name, needed)
			if (!gt_same(*name, names->items[i]))
				gt_strings_add(&others, *name);
		if (fails_with_metrics(search, &others))
			copy_list(&needed, &others);
	}
	gt_strings_free(&needed);
}

static void narrow_metrics(struct search *search)
{
	const struct gt_strings *all = &search->planned.recorder.run.metrics;
	GT_AUTO_STRINGS struct gt_strings counters = {0};

	if (all->count > 1)
		narrow(search, all);

	const struct gt_strings *left = &search->request.counting.metrics;

	GT_EACH(target, search->planned.targets.chips)
		GT_EACH(need, target->plan.needs)
			if (gt_strings_find(left, need->metric) >= 0)
				GT_EACH(counter, need->counters)
					gt_strings_intern(&counters, *counter);
	GT_EACH(counter, counters) {
		if (gt_strings_find(left, *counter) >= 0)
			continue;
		narrow(search, &counters);
		break;
	}
}

static void narrow_devices(struct search *search)
{
	struct gt_machine *machine = &search->planned.targets.machine;
	GT_AUTO_STRINGS struct gt_strings numbers = {0};

	GT_EACH(backend, search->planned.targets.backends)
		gt_backend_probe(*backend, machine);
	GT_EACH(source, machine->sources)
		if (gt_targets_use(&search->planned.targets, source))
			gt_strings_intern(
				&numbers,
				gt_exact(machine->devices.items[source->device].index).text);
	for (size_t i = 0; numbers.count > 1 && i < numbers.count; i++) {
		struct gt_request request = search->request;

		request.where.devices = (struct gt_strings){&numbers.items[i], 1, 1};
		if (fails(search, &request))
			break;
	}
}

static void narrow_passes(struct search *search)
{
	struct gt_request request = search->request;

	request.counting.passes = GT_ROTATE;
	if (search->request.counting.passes != GT_ROTATE)
		fails(search, &request);
}

static void conclude(struct search *search)
{
	struct gt_bisection *bisection = search->bisection;
	GT_AUTO(gt_trial_free)
	struct gt_trial known = {.locate = gt_run_has_crashed(&search->failure.file->run)};
	struct gt_text text = {0};

	locate(search, &search->failure, &search->request);

	GT_AUTO_FREE char *ending = gt_trial_ending(&search->failure);

	bisection->code = "smallest-recipe";
	bisection->smallest = gt_recipe_of(&search->request);
	gt_text_add(&text, "the smallest recipe that fails is `%s`: the program %s. ",
		    bisection->smallest, ending);
	if (!search->stopped && gt_try_known_kernel(&known, &search->planned, &search->request,
						    &search->failure.file->run) == 0)
		add_step(search,
			 &(struct gt_step){gt_strdup(bisection->smallest), gt_trial_ending(&known),
					   gt_run_exit_status(&known.file->run) != 0, true});

	GT_AUTO_FREE char *meaning = gt_known_kernel_meaning(&known);

	/* The step has said how it ended. */
	gt_text_add(&text, "T%.*s",
		    (int)(known.file ? strcspn(meaning + 1, ":") : strlen(meaning + 1)),
		    meaning + 1);
	bisection->conclusion = text.data;
}

/* Whether the program fails by itself. Otherwise its time sets the limit for the other runs. */
static bool fails_unprofiled(struct search *search, struct gt_request request)
{
	struct gt_bisection *bisection = search->bisection;
	GT_AUTO(gt_trial_free) struct gt_trial trial = {.bare = true};

	request.limits.timeout_ns =
		request.limits.timeout_ns ? request.limits.timeout_ns : UNPROFILED_LIMIT_NS;

	bool failed = perform(search, &trial, &request) && gt_run_exit_status(&trial.file->run);

	if (failed)
		locate(search, &trial, &request);
	if (trial.file) {
		add_step(search, &(struct gt_step){NULL, gt_trial_ending(&trial), failed, false});
		if (!search->request.limits.timeout_ns)
			search->request.limits.timeout_ns =
				GRACE_NS + SLOWDOWN * trial.file->run.wall_ns;
	}
	if (failed) {
		bisection->code = "fails-unprofiled";
		bisection->conclusion = gt_format(
			"the program fails with no profiler at all, so profiling is not the "
			"cause: it %s",
			bisection->steps.items[0].outcome);
	}
	return failed;
}

static void look(struct search *search)
{
	struct gt_request timing = search->request;

	timing.counting.per_kernel = 0;
	timing.counting.passes = GT_ROTATE;
	timing.counting.mode = GT_MODE_UNSET;
	timing.counting.interval_ns = 0;
	if (fails_unprofiled(search, timing))
		return;
	timing.limits.timeout_ns = search->request.limits.timeout_ns;

	bool timing_fails = fails(search, &timing);

	if (!timing_fails &&
	    (!search->request.counting.per_kernel || !fails(search, &search->request))) {
		search->bisection->code = "no-failure";
		search->bisection->conclusion = gt_strdup(
			"the program does not fail with this recipe; give the options of the "
			"run that failed, such as its -e and --stall");
		return;
	}
	narrow_devices(search);
	if (!timing_fails) {
		narrow_passes(search);
		narrow_metrics(search);
	}
	if (!search->stopped)
		conclude(search);
}

int gt_bisect(struct gt_bisection *bisection, const struct gt_request *request)
{
	struct search search = {.bisection = bisection, .request = *request};

	if (gt_session_open(&search.planned, request)) {
		gt_session_close(&search.planned);
		return -1;
	}
	search.request.counting.metrics = search.request.where.devices = (struct gt_strings){0};
	copy_list(&search.request.counting.metrics, &request->counting.metrics);
	copy_list(&search.request.where.devices, &request->where.devices);
	look(&search);
	gt_trial_free(&search.failure);
	gt_strings_free(&search.request.counting.metrics);
	gt_strings_free(&search.request.where.devices);
	gt_session_close(&search.planned);
	return search.stopped ? -1 : 0;
}

void gt_bisection_free(struct gt_bisection *bisection)
{
	GT_EACH(step, bisection->steps) {
		free(step->recipe);
		free(step->outcome);
	}
	free(bisection->steps.items);
	free(bisection->smallest);
	free(bisection->conclusion);
}
