#include "doctor/fault.h"

#include <string.h>
#include <unistd.h>

#include "backends/libraries.h"
#include "doctor/place.h"
#include "doctor/suite.h"
#include "run/ledger/ledger.h"

#define KNOWN_KERNEL_LIMIT_NS (30 * GT_NS_PER_S)
/* The known kernel takes microseconds, and a first counted launch about a second. */
#define KNOWN_KERNEL_STALL_NS (5 * GT_NS_PER_S)
#define SWITCH "GPUTALLY_KNOWN_KERNEL"

/* It crashed, stalled or ran out of time. */
static bool run_has_broken_down(const struct gt_run *run)
{
	return gt_run_has_crashed(run) || run->ending == GT_ENDED_STALL ||
	       run->ending == GT_ENDED_TIMEOUT;
}

char *gt_trial_ending(const struct gt_trial *trial)
{
	const struct gt_run *run = &trial->file->run;
	const char *place = gt_pairs_get(&run->settings, GT_SETTING_PLACE);
	GT_AUTO_FREE char *ending = gt_run_ending_text(run),
			  *words = gt_fit(trial->last_words, 200);
	bool quotes = *words && gt_run_exit_status(run);

	return gt_format("%s%s%s%s%s%s", ending, place ? " " : "", gt_or(place, ""),
			 quotes ? ", saying \"" : "", quotes ? words : "", quotes ? "\"" : "");
}

/* A vendor's library may have crashed before our collector could say that it was there. */
static const char *backend_in_use(struct gt_session *session, const struct gt_run *run)
{
	if (run->sources.count)
		return run->sources.items[0].backend;
	if (session->intake.attached.count)
		return session->intake.attached.items[0];
	if (session->targets.machine.program)
		gt_libraries_linked(&session->libraries, session->targets.machine.program);
	GT_EACH(library, session->libraries) {
		const struct gt_backend *found = NULL;

		gt_api_of_library(*library, &found);
		GT_EACH(backend, session->targets.backends)
			if (*backend == found)
				return found->name;
	}
	return NULL;
}

/* Where the last kernel was launched, or else the first device that the program could have used. */
static const struct gt_device *place_of_work(struct gt_session *session, const struct gt_run *run,
					     const struct gt_strings *numbers,
					     struct gt_source *source)
{
	static const struct gt_device any;

	if (run->kernels.count) {
		*source = run->sources.items[run->kernels.items[run->kernels.count - 1].key.source];
		return &run->devices.items[source->device];
	}
	*source = (struct gt_source){.backend = (char *)backend_in_use(session, run)};
	GT_EACH(each, session->targets.machine.sources) {
		const struct gt_device *device =
			&session->targets.machine.devices.items[each->device];

		if (gt_same(each->backend, source->backend) && each->chip &&
		    (!numbers->count ||
		     gt_strings_find(numbers, gt_exact(device->index).text) >= 0)) {
			*source = *each;
			return device;
		}
	}
	return source->backend ? &any : NULL;
}

int gt_try_known_kernel(struct gt_trial *trial, struct gt_session *session,
			const struct gt_request *request, const struct gt_run *failed)
{
	struct gt_request same = *request;
	struct gt_source source;
	const struct gt_device *device =
		place_of_work(session, failed, &request->where.devices, &source);
	struct gt_suite suite;

	if (!device)
		return gt_fail("the program was not seen to use a GPU API");
	same.command = (struct gt_strings){0};
	same.filter.kernel = same.filter.range = same.counting.ranks = NULL;
	same.filter.skip = 0;
	same.filter.count = GT_EVERY_LAUNCH;
	same.limits.timeout_ns = KNOWN_KERNEL_LIMIT_NS;
	same.limits.stall_ns = KNOWN_KERNEL_STALL_NS;

	int result = gt_suite_init(&suite, device, &source);

	if (!result) {
		gt_suite_choose_simplest(&suite);
		result = gt_suite_command(&suite, 1, &same.command) ||
			 gt_trial_start(trial, &same) || gt_trial_finish(trial);
	}
	gt_suite_free(&suite);
	gt_strings_free(&same.command);
	return result ? -1 : 0;
}

/* "fails", "runs", or NULL when the kernel was not reached for a reason of its own. */
static const char *known_kernel_result(const struct gt_trial *trial)
{
	const struct gt_run *known = trial->file ? &trial->file->run : NULL;

	if (known && run_has_broken_down(known))
		return "fails";
	return known && !gt_run_exit_status(known) && known->kernels.count ? "runs" : NULL;
}

char *gt_known_kernel_meaning(const struct gt_trial *trial)
{
	const char *result = known_kernel_result(trial);

	if (!trial->file)
		return gt_format("the known kernel could not be tried: %s", gt_error());
	if (gt_same(result, "runs"))
		return gt_strdup(
			"the known kernel runs well with the same recipe, so the fault is in the "
			"program, or in something that only it brings out");

	GT_AUTO_FREE char *ending = gt_trial_ending(trial);

	return gt_format("%s %s",
			 result ? "the known kernel fails too, so this says nothing about your "
				  "program: with the same recipe it"
				: "the known kernel could not be tried: its program",
			 ending);
}

static char *try_known_kernel(struct gt_session *session)
{
	struct gt_trial trial = {.locate = gt_run_has_crashed(&session->recorder.run),
				 .mask = &session->program_mask};

	if (gt_same(getenv(SWITCH), "off"))
		return gt_strdup(SWITCH " is off, so no known kernel was tried");
	if (isatty(STDERR_FILENO))
		gt_say("trying a known kernel with the same recipe; Ctrl-C skips that");
	gt_try_known_kernel(&trial, session, session->request, &session->recorder.run);
	if (known_kernel_result(&trial))
		gt_pairs_set(&session->recorder.run.settings, GT_SETTING_KNOWN_KERNEL,
			     known_kernel_result(&trial));

	char *meaning = gt_known_kernel_meaning(&trial);

	gt_trial_free(&trial);
	return meaning;
}

/* --timeout is also the way to end a program that is doing well. */
static bool was_only_cut_short(const struct gt_session *session, const char *place)
{
	return session->recorder.run.ending == GT_ENDED_TIMEOUT &&
	       (!place || gt_starts_with(place, "in the program") ||
		session->intake.last_record_ns - session->started_ns >
			session->request->limits.timeout_ns / 2);
}

void gt_session_diagnose(struct gt_session *session)
{
	if (!run_has_broken_down(&session->recorder.run))
		return;
	gt_session_locate(session);

	struct gt_run *run = &session->recorder.run;
	const char *place = gt_pairs_get(&run->settings, GT_SETTING_PLACE);
	struct gt_text text = {0};

	if (was_only_cut_short(session, place)) {
		if (place)
			gt_run_notice(run, GT_INFO, "whose-fault", "at the timeout it was %s",
				      place);
		return;
	}
	if (place)
		gt_text_add(&text, "it %s %s; ", gt_run_has_crashed(run) ? "crashed" : "hung",
			    place);
	if (backend_in_use(session, run)) {
		GT_AUTO_FREE char *meaning = try_known_kernel(session);

		gt_text_add(
			&text,
			"%s. %s`gputally doctor --bisect %s -- PROGRAM` finds the smallest recipe "
			"that fails",
			meaning,
			!place && gt_run_has_crashed(run) && !session->request->limits.locate
				? "--locate names the function in which the program crashes, and "
				: "",
			gt_pairs_get(&run->settings, GT_SETTING_RECIPE));
	} else {
		gt_text_add(&text,
			    "neither a GPU API nor our collector was seen in it, so the fault is "
			    "the program's own");
	}
	gt_run_notice(run, GT_ERROR, "whose-fault", "%s", text.data);
	free(text.data);
}
