/* The ledger: an index of runs, notes and calibrations. schema/ledger.sql has the tables. */
#ifndef GT_RUN_LEDGER_LEDGER_H
#define GT_RUN_LEDGER_LEDGER_H

#include "run/model.h"
#include "run/runfile.h"

#define GT_LEDGER_APPLICATION 0x47544c47 /* "GTLG" */
#define GT_LEDGER_VERSION 1

/* Settings of a run by which the ledger recalls it. */
#define GT_SETTING_RECIPE "recipe" /* the options that bear on counting */

#define GT_SETTING_KNOWN_KERNEL "known_kernel" /* "fails" or "runs", with the same recipe */

struct gt_ledger;

/* Where it is, or NULL with no home. The caller frees it. */
char *gt_ledger_folder(void);
/* Without `create`, a ledger that does not exist yet opens as an empty one. */
struct gt_ledger *gt_ledger_open(bool create);
void gt_ledger_close(struct gt_ledger *ledger);
GT_CLOSED_BY_SCOPE(ledger)
#define GT_AUTO_LEDGER GT_AUTO(gt_ledger_close_at)

/* Runs. A file that is entered must have been judged. */

/* Enters a run that is being recorded in `work_folder`, and sets its id. */
int gt_ledger_begin_run(struct gt_ledger *ledger, struct gt_run *run, const char *work_folder);
/* Moves the run's file in and changes its path. With no room there, it is kept in $TMPDIR. */
void gt_ledger_end_run(struct gt_ledger *ledger, struct gt_runfile *file);
/* Enters a file of the ledger's own runs/ that it has lost, under its old id if that is free. */
int gt_ledger_reenter_file(struct gt_ledger *ledger, struct gt_runfile *file);
/* What like failures share, or NULL when nothing went wrong. The caller frees it. */
char *gt_run_signature(const struct gt_run *run);

/* Whether `word` has the form of a ledger id, "last" or "last~N". */
bool gt_ledger_is_reference(const char *word);
/* The id of such a run, or -1. */
int64_t gt_ledger_run_id(struct gt_ledger *ledger, const char *reference);
/* The newest run of this command that failed, or 0. */
int64_t gt_ledger_last_failure(struct gt_ledger *ledger, const char *command);
/* The file of a run with such a reference, which the caller frees; or NULL. */
char *gt_ledger_find_run(struct gt_ledger *ledger, const char *reference);

/* Notes. Each has a copy in notes/, which outlives the database. */

/* What is not given is NULL or 0. */
struct gt_note {
	const char *text, *verdict, *saw, *could_not_see;
	int64_t run, supersedes;
	bool failure_only;
};

/* Gives its id, or -1. */
int64_t gt_ledger_add_note(struct gt_ledger *ledger, const struct gt_note *note,
			   const struct gt_pairs *tags);

/* Calibrations */

/* A metric's verdict and the reason for it, or with no verdict a peak and its value. */
struct gt_calibrated {
	char *name, *verdict, *text;
	int64_t entry;
};

/* Zeroed memory is an empty one. */
struct gt_calibration {
	struct gt_calibrated *items;
	size_t count, capacity;
};

/* The first on one name stands. */
void gt_calibration_set(struct gt_calibration *calibration, const char *name, const char *verdict,
			const char *text);
const struct gt_calibrated *gt_calibration_get(const struct gt_calibration *calibration,
					       const char *name);
void gt_calibration_free(struct gt_calibration *calibration);

struct gt_calibration_entry {
	const char *fingerprint, *mode;
	const char *text, *outcome; /* what was calibrated, and how it went */
	bool negative;
};

/* Gives its id, or -1. */
int64_t gt_ledger_add_calibration(struct gt_ledger *ledger, const struct gt_device *device,
				  const struct gt_calibration_entry *entry,
				  const struct gt_calibration *calibration);
/* The newest verdict on each name in this mode, and the newest of each peak. */
int gt_ledger_calibration(struct gt_ledger *ledger, const char *fingerprint, const char *mode,
			  struct gt_calibration *calibration);

/* Searching */

/* Texts hold while the handler runs. What does not apply is NULL or GT_UNKNOWN. */
struct gt_entry {
	int64_t id;
	const char *kind, *time, *text;
	const char *outcome; /* NULL for a run that has not ended */
	int64_t status, launches;
	const char *ending, *recipe, *signature;
	const char *trouble; /* the gravest of its notices */
	bool general, suspect, has_file;
	struct gt_note note;
	int64_t superseded_by;
};

/* Zeroed memory asks for everything. Lists and texts are borrowed. */
struct gt_query {
	struct gt_strings words; /* each must be in the entry, in any case */
	struct gt_pairs tags;
	const char *kind, *outcome;
	const char *since, *until; /* timestamps; `until` itself is left out */
	const char *device;        /* a number, or part of a name */
	const char *command, *recipe, *signature;
	const char *about; /* the command of a note's run */
	bool here;         /* on this machine alone */
	int64_t id, run;
	int64_t limit; /* the newest so many; 0 or less for all */
	bool newest_first;
};

/* What a query's `outcome` may be. */
#define GT_OUTCOME_COUNT 11
extern const char *const gt_ledger_outcomes[GT_OUTCOME_COUNT];

/* False stops the search. */
typedef bool gt_entry_handler(void *context, const struct gt_entry *entry);

int gt_ledger_search(struct gt_ledger *ledger, const struct gt_query *query,
		     gt_entry_handler *handle, void *context);

/* An entry's tags, devices by number, metrics, and notices by code. Zeroed memory is empty. */
struct gt_labels {
	struct gt_pairs tags, devices, notices;
	struct gt_strings metrics;
};

int gt_ledger_labels(struct gt_ledger *ledger, int64_t id, struct gt_labels *labels);
void gt_labels_free(struct gt_labels *labels);

/* Pruning */

struct gt_pruning {
	const char *before; /* a timestamp, or NULL */
	int64_t most_bytes; /* of run files, or GT_UNKNOWN */
	bool dry_run;
	/* The result. `noted` runs lost their files, and keep their entries for their notes. */
	int64_t runs, noted, bytes, bytes_left;
};

/* Removes the oldest runs. Notes, calibrations and runs that have not ended stay. */
int gt_ledger_prune(struct gt_ledger *ledger, struct gt_pruning *pruning);
/* How to prune, or NULL while the ledger is small. The caller frees it. */
char *gt_ledger_size_hint(struct gt_ledger *ledger);

/* Zeroed memory is empty. */
struct gt_deletion {
	struct gt_strings entries;     /* "run 12" */
	struct gt_strings notes;       /* the ids of those that were about a deleted run */
	struct gt_strings old_indexes; /* that a repair had set aside */
};

/* Removes the entries with these ids, or none if one of them cannot be. */
int gt_ledger_delete(struct gt_ledger *ledger, const struct gt_strings *references,
		     struct gt_deletion *deletion);

#endif
