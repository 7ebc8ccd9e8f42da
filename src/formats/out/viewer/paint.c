#include "formats/out/viewer/paint.h"

#include "analysis/origins.h"
#include "base/map.h"
#include "base/names.h"
#include "base/terminal.h"
#include "formats/out/viewer/layout.h"

/* A kernel's full name can run to kilobytes, and is shown this long. */
#define NAME_COLUMNS 200

/* A thread's samples are drawn as a flame chart: a frame lasts while the samples share it. */
struct flame {
	const struct gt_viewer_track *track;
	int64_t path[GT_DEEPEST_STACK], until_ns;
	size_t depth;
};

struct painter {
	struct gt_origins *origins;
	char **places; /* by caller */
	struct gt_layout layout;
	GT_ARRAY(struct flame) flames;
	struct gt_map *flame_positions, *brief_names;
};

static const char *brief_name(struct painter *painter, const char *name)
{
	void **brief = gt_map_slot(&painter->brief_names, &name, sizeof(name));

	if (!*brief)
		*brief = gt_name_shorten(name, NAME_COLUMNS);
	return *brief;
}

static void add_text(struct gt_slice *slice, const char *key, const char *text)
{
	if (text && *text)
		slice->details[slice->detail_count++] = (struct gt_slice_detail){key, text, 0};
}

static void add_number(struct gt_slice *slice, const char *key, int64_t number)
{
	if (number != GT_UNKNOWN)
		slice->details[slice->detail_count++] = (struct gt_slice_detail){key, NULL, number};
}

static void close_frames(const struct gt_viewer *viewer, struct flame *flame, size_t depth)
{
	for (; flame->depth > depth; flame->depth--)
		viewer->end(viewer->context, flame->track, flame->until_ns);
}

static void paint_stack(struct painter *painter, const struct gt_viewer_track *track,
			const struct gt_span *span)
{
	const struct gt_timeline *timeline = painter->layout.timeline;
	const struct gt_viewer *viewer = painter->layout.viewer;
	ptrdiff_t known = gt_map_claim(&painter->flame_positions, &track->id, sizeof(track->id),
				       painter->flames.count);
	struct flame *flame = known < 0 ? GT_PUSH(painter->flames) : &painter->flames.items[known];
	int64_t path[GT_DEEPEST_STACK];
	size_t depth = gt_timeline_unfold(timeline, span->frame, path), shared = 0;
	bool follows = span->start_ns - flame->until_ns < span->duration_ns / 2;

	flame->track = track;
	while (follows && shared < depth && shared < flame->depth &&
	       path[shared] == flame->path[shared])
		shared++;
	close_frames(viewer, flame, shared);
	for (; flame->depth < depth; flame->depth++) {
		const struct gt_frame *frame = &timeline->frames.items[path[flame->depth]];
		struct gt_slice slice = {.name = brief_name(painter, frame->function),
					 .category = "cpu",
					 .start_ns = follows ? flame->until_ns : span->start_ns,
					 .duration_ns = GT_UNKNOWN};

		add_text(&slice, "module", frame->module);
		viewer->slice(viewer->context, track, &slice);
		flame->path[flame->depth] = path[flame->depth];
	}
	if (gt_span_end(span) > flame->until_ns)
		flame->until_ns = gt_span_end(span);
}

static void describe_launch(struct gt_slice *slice, const struct gt_run *run,
			    const struct gt_span *span, struct gt_size_label sizes[2])
{
	const struct gt_kernel *kernel = &run->kernels.items[span->kernel];

	sizes[0] = gt_size_label(kernel->key.work_items);
	sizes[1] = gt_size_label(kernel->key.group_size);
	slice->category = gt_kind_names[kernel->key.kind];
	add_text(slice, "work_items", sizes[0].text);
	add_text(slice, "group_size", sizes[1].text);
	add_number(slice, "registers", kernel->registers);
	add_number(slice, "shared_bytes", kernel->shared_bytes);
	add_text(slice, "range", span->range == GT_UNKNOWN ? NULL : run->ranges.items[span->range]);
	if (span->flags & GT_LAUNCH_SERIALISED)
		add_text(slice, "note", "it ran alone to be counted, and its start is approximate");
}

static void describe_caller(struct painter *painter, struct gt_slice *slice, uint32_t caller)
{
	const struct gt_origin *origin = gt_origin_of(painter->origins, caller);

	if (!painter->places[caller])
		painter->places[caller] =
			gt_place_label(origin->file, origin->line, origin->function);
	add_text(slice, "caller", painter->places[caller]);
	add_text(slice, "op", origin->op);
	add_text(slice, "module",
		 origin->module && !*origin->module ? origin->model : origin->module);
	add_text(slice, "phase", origin->phase);
}

static void paint(struct painter *painter, const struct gt_span *span)
{
	static const char *const categories[GT_SPAN_STACK] = {"call",  "wait",  "copy",
							      "range", "range", "mark"};
	struct gt_layout *layout = &painter->layout;
	const struct gt_viewer_track *track = gt_layout_place(layout, span);
	struct gt_size_label sizes[2];

	if (span->kind == GT_SPAN_STACK) {
		paint_stack(painter, track, span);
		return;
	}

	struct gt_slice slice = {.name = span->name,
				 .category = categories[span->kind],
				 .start_ns = span->start_ns,
				 .duration_ns = span->duration_ns,
				 .instant = span->kind == GT_SPAN_MARK};

	if (span->kind == GT_SPAN_LAUNCH) {
		slice.name = brief_name(painter, span->name);
		describe_launch(&slice, layout->timeline->run, span, sizes);
		describe_caller(painter, &slice, span->caller);
	}
	if (span->link != GT_UNKNOWN && (gt_span_is_call(span) || span->call.name))
		slice.flow = (uint64_t)span->link ^ (uint64_t)span->process << 44;
	if (span->call.name) {
		slice.caller = gt_layout_thread(layout, span->pid, span->call.thread);
		slice.called_ns = span->call.start_ns;
		add_text(&slice, "call", span->call.name);
	}
	add_number(&slice, "bytes", span->bytes);
	layout->viewer->slice(layout->viewer->context, track, &slice);
}

int gt_viewer_show(struct gt_runfile *file, const struct gt_viewer *viewer)
{
	struct gt_timeline *timeline = gt_timeline_open(file);
	struct painter painter = {.layout = {.timeline = timeline, .viewer = viewer},
				  .origins = gt_origins_open(&file->run, 0, false),
				  .places = gt_alloc(file->run.callers.count + 1, sizeof(char *))};
	int result = timeline ? gt_timeline_rewind(timeline, GT_BY_START) : -1;
	int64_t first_ns = GT_UNKNOWN;
	struct gt_span span;

	while (result >= 0 && (result = gt_timeline_next(timeline, &span)) > 0) {
		first_ns = first_ns == GT_UNKNOWN ? span.start_ns : first_ns;
		paint(&painter, &span);
	}
	if (result >= 0)
		result = gt_layout_add_counters(&painter.layout, first_ns);
	GT_EACH(flame, painter.flames)
		close_frames(viewer, flame, 0);
	for (size_t i = 0; i <= file->run.callers.count; i++)
		free(painter.places[i]);
	free((void *)painter.places);
	gt_origins_close(painter.origins);
	free(painter.flames.items);
	gt_map_free(&painter.flame_positions, NULL);
	gt_map_free(&painter.brief_names, free);
	gt_layout_free(&painter.layout);
	gt_timeline_close(timeline);
	return result;
}
