/* A file that is written beside its target and renamed, so that a failure costs no older one. */
#ifndef GT_BASE_DRAFT_H
#define GT_BASE_DRAFT_H

/* Zeroed memory is none. */
struct gt_draft {
	char *target; /* with links followed */
	char *path;   /* NULL where the target is written in place */
};

/* Gives a descriptor, or -1 with errno set. A file in a read-only folder is opened itself. */
int gt_draft_open(struct gt_draft *draft, const char *path);
/* Each ends the draft. The first sets errno on a failure. */
int gt_draft_commit(struct gt_draft *draft);
void gt_draft_discard(struct gt_draft *draft);
/* Removes those that a killed command left, for a caller who knows that none is at work. */
void gt_drafts_remove(const char *path);

#endif
