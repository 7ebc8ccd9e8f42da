#include "formats/out/viewer/layout.h"

#include <inttypes.h>

#include "base/map.h"

#define ABOVE_PIDS (INT64_C(1) << 22)
/* Past this many overlaps on one row, slices share its last track. */
#define MOST_LANES 256

struct lane {
	struct gt_viewer_track track;
	GT_ARRAY(int64_t) ends; /* of the open slices, outermost first */
};

/* The tracks of one thing. */
struct row {
	char *name;
	struct gt_viewer_track first;
	GT_ARRAY(struct lane *) lanes;
};

/* A new row has no name yet. */
static struct row *row_of(struct gt_layout *layout, enum gt_row_role role, int64_t a, int64_t b,
			  int64_t c)
{
	const int64_t key[] = {role, a, b, c};
	void **row = gt_map_slot(&layout->rows, key, sizeof(key));

	if (!*row)
		*row = gt_alloc(1, sizeof(struct row));
	return *row;
}

static void announce(struct gt_layout *layout, struct gt_viewer_track *track)
{
	track->id = ++layout->track_count;
	if (track->kind != GT_TRACK_THREAD)
		track->tid = ABOVE_PIDS + (int64_t)track->id;
	layout->viewer->track(layout->viewer->context, track);
}

/* Takes `name`. */
static void set_up(struct gt_layout *layout, struct row *row, char *name,
		   struct gt_viewer_track track)
{
	row->first = track;
	row->first.name = row->name = name;
	announce(layout, &row->first);
}

static struct gt_viewer_track under(const struct gt_viewer_track *group,
				    enum gt_viewer_track_kind kind)
{
	return (struct gt_viewer_track){.kind = kind, .group = group->id, .pid = group->pid};
}

static char *process_name(const struct gt_timeline *timeline, int64_t pid)
{
	const char *name = gt_timeline_thread_name(timeline, pid, pid);

	GT_EACH(process, timeline->run->processes) {
		if (process->pid != pid || !process->name)
			continue;
		return process->rank == GT_UNKNOWN
			       ? gt_strdup(process->name)
			       : gt_format("%s, rank %" PRId64, process->name, process->rank);
	}
	return gt_strdup(gt_or(name, "process"));
}

static const struct gt_viewer_track *process_track(struct gt_layout *layout, int64_t pid)
{
	struct row *row = row_of(layout, GT_ROW_PROCESS, pid, 0, 0);

	if (!row->name)
		set_up(layout, row, process_name(layout->timeline, pid),
		       (struct gt_viewer_track){.kind = GT_TRACK_GROUP, .pid = pid});
	return &row->first;
}

static const struct gt_viewer_track *device_track(struct gt_layout *layout, size_t position)
{
	const struct gt_device *device = &layout->timeline->run->devices.items[position];
	struct row *row = row_of(layout, GT_ROW_DEVICE, (int64_t)position, 0, 0);

	if (!row->name)
		set_up(layout, row,
		       gt_format("GPU %" PRId64 ": %s", device->index,
				 device->name ? device->name : "unknown"),
		       (struct gt_viewer_track){.kind = GT_TRACK_GROUP,
						.pid = ABOVE_PIDS + (int64_t)position});
	return &row->first;
}

static struct row *thread_row(struct gt_layout *layout, enum gt_row_role role, int64_t pid,
			      int64_t thread)
{
	struct row *row = row_of(layout, role, pid, thread, 0);

	if (row->name)
		return row;

	const char *name = gt_timeline_thread_name(layout->timeline, pid, thread);
	struct gt_viewer_track track =
		under(process_track(layout, pid),
		      role == GT_ROW_THREAD ? GT_TRACK_THREAD : GT_TRACK_OTHER);

	name = gt_or(name, "thread");
	track.tid = thread;
	set_up(layout, row,
	       role == GT_ROW_THREAD ? gt_strdup(name)
				     : gt_format("%s %" PRId64 " %s", name, thread,
						 role == GT_ROW_RANGES ? "ranges" : "stacks"),
	       track);
	return row;
}

const struct gt_viewer_track *gt_layout_thread(struct gt_layout *layout, int64_t pid,
					       int64_t thread)
{
	return &thread_row(layout, GT_ROW_THREAD, pid, thread)->first;
}

static struct row *queue_row(struct gt_layout *layout, const struct gt_span *work)
{
	const struct gt_run *run = layout->timeline->run;
	struct row *row = row_of(layout, GT_ROW_QUEUE, work->source, work->process, work->queue);
	struct gt_text name = {0};

	if (row->name)
		return row;
	gt_text_add(&name, "queue");
	if (work->queue != GT_UNKNOWN)
		gt_text_add(&name, " %" PRId64, work->queue);
	if (run->processes.count > 1 && work->pid != GT_UNKNOWN)
		gt_text_add(&name, " of pid %" PRId64, work->pid);
	set_up(layout, row, gt_text_take(&name),
	       under(device_track(layout, run->sources.items[work->source].device),
		     GT_TRACK_OTHER));
	return row;
}

const struct gt_viewer_track *gt_layout_on_device(struct gt_layout *layout, size_t device,
						  enum gt_viewer_track_kind kind, char *name,
						  const char *unit)
{
	struct row *row = row_of(layout, GT_ROW_EXTRA, (int64_t)layout->track_count, 0, 0);
	struct gt_viewer_track track = under(device_track(layout, device), kind);

	track.unit = unit;
	set_up(layout, row, name, track);
	return &row->first;
}

static bool fits(struct lane *lane, const struct gt_span *span, bool may_nest)
{
	while (lane->ends.count && lane->ends.items[lane->ends.count - 1] <= span->start_ns)
		lane->ends.count--;
	return !lane->ends.count ||
	       (may_nest && gt_span_end(span) <= lane->ends.items[lane->ends.count - 1]);
}

static struct lane *find_lane(struct gt_layout *layout, struct row *row, const struct gt_span *span)
{
	GT_EACH(lane, row->lanes)
		if (fits(*lane, span, row->first.kind == GT_TRACK_THREAD))
			return *lane;
	if (row->lanes.count == MOST_LANES)
		return row->lanes.items[MOST_LANES - 1];

	struct lane *lane = *GT_PUSH(row->lanes) = gt_alloc(1, sizeof(*lane));

	lane->track = row->first;
	if (row->lanes.count > 1) {
		lane->track.kind = GT_TRACK_OTHER;
		announce(layout, &lane->track);
	}
	return lane;
}

struct gt_timeline_row gt_layout_row(const struct gt_span *span, bool nests)
{
	struct gt_timeline_row row = {GT_ROW_THREAD, span->process, 0, span->thread};

	if (gt_span_is_work(span))
		return (struct gt_timeline_row){GT_ROW_QUEUE, span->process, span->source,
						span->queue};
	if (span->kind == GT_SPAN_STACK)
		row.role = GT_ROW_STACKS;
	else if (span->kind == GT_SPAN_TASK || (span->kind == GT_SPAN_RANGE && !nests))
		row.role = GT_ROW_RANGES;
	return row;
}

const struct gt_viewer_track *gt_layout_place(struct gt_layout *layout, const struct gt_span *span)
{
	enum gt_row_role role = (enum gt_row_role)gt_layout_row(span, true).role;
	struct row *row = role == GT_ROW_QUEUE ? queue_row(layout, span)
					       : thread_row(layout, role, span->pid, span->thread);

	if (role == GT_ROW_STACKS)
		return &row->first;

	struct lane *lane = find_lane(layout, row, span);

	*GT_PUSH(lane->ends) = gt_span_end(span);
	return &lane->track;
}

static void free_row(void *value)
{
	struct row *row = value;

	GT_EACH(lane, row->lanes) {
		free((*lane)->ends.items);
		free(*lane);
	}
	free(row->lanes.items);
	free(row->name);
	free(row);
}

void gt_layout_free(struct gt_layout *layout)
{
	gt_map_free(&layout->rows, free_row);
}
