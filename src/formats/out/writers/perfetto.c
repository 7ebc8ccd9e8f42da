/* The whole timeline, whatever the view, for ui.perfetto.dev. */
#include <string.h>

#include "base/map.h"
#include "formats/out/format.h"
#include "formats/out/viewer/paint.h"
#include "perfetto.pb-c.h"

#define SEQUENCE 1
#define STATE_CLEARED 1
#define STATE_NEEDED 2

/* An optional field of a message. */
#define SET(message, field, value) ((message).has_##field = true, (message).field = (value))

struct writer {
	ProtobufCBuffer buffer; /* first, so that its address is ours */
	FILE *out;
	struct gt_map *names;
	size_t name_count;
	bool started;
};

static void append(ProtobufCBuffer *buffer, size_t length, const uint8_t *data)
{
	fwrite_unlocked(data, 1, length, ((struct writer *)(void *)buffer)->out);
}

static void write_packet(struct writer *writer, Pf__Packet *packet)
{
	Pf__Trace trace = PF__TRACE__INIT;

	SET(*packet, trusted_packet_sequence_id, SEQUENCE);
	SET(*packet, sequence_flags, writer->started ? STATE_NEEDED : STATE_CLEARED);
	writer->started = true;
	trace.n_packet = 1;
	trace.packet = &packet;
	pf__trace__pack_to_buffer(&trace, &writer->buffer);
}

/* The format's strings must be UTF-8, which a program's names need not be. */
static void write_track(void *writer, const struct gt_viewer_track *track)
{
	Pf__Packet packet = PF__PACKET__INIT;
	Pf__Track described = PF__TRACK__INIT;
	Pf__Process process = PF__PROCESS__INIT;
	Pf__Thread thread = PF__THREAD__INIT;
	Pf__Counter counter = PF__COUNTER__INIT;
	GT_AUTO_FREE char *name = gt_printable(track->name),
			  *unit = gt_printable(gt_or(track->unit, ""));

	SET(described, uuid, track->id);
	if (track->kind == GT_TRACK_GROUP) {
		SET(process, pid, (int32_t)track->pid);
		process.process_name = name;
		described.process = &process;
	} else if (track->kind == GT_TRACK_THREAD) {
		SET(thread, pid, (int32_t)track->pid);
		SET(thread, tid, (int32_t)track->tid);
		thread.thread_name = name;
		described.thread = &thread;
	} else {
		SET(described, parent_uuid, track->group);
		described.name = name;
		counter.unit_name = unit;
		described.counter = track->kind == GT_TRACK_COUNTER ? &counter : NULL;
	}
	packet.track_descriptor = &described;
	write_packet(writer, &packet);
}

static void write_event(struct writer *writer, const struct gt_viewer_track *track, int64_t at_ns,
			Pf__Event__Type type, Pf__Event *event)
{
	Pf__Packet packet = PF__PACKET__INIT;

	SET(*event, type, type);
	SET(*event, track_uuid, track->id);
	SET(packet, timestamp, (uint64_t)at_ns);
	packet.track_event = event;
	write_packet(writer, &packet);
}

static uint64_t intern(struct writer *writer, const char *text)
{
	ptrdiff_t known =
		gt_map_claim(&writer->names, text, strlen(text) + 1, writer->name_count + 1);

	if (known >= 0)
		return (uint64_t)known;

	Pf__Packet packet = PF__PACKET__INIT;
	Pf__Interned interned = PF__INTERNED__INIT;
	Pf__Name name = PF__NAME__INIT, *names = &name;

	SET(name, iid, ++writer->name_count);
	name.name = gt_printable(text);
	interned.n_event_names = 1;
	interned.event_names = &names;
	packet.interned_data = &interned;
	write_packet(writer, &packet);
	free(name.name);
	return name.iid;
}

static void write_end(void *writer, const struct gt_viewer_track *track, int64_t at_ns)
{
	Pf__Event event = PF__EVENT__INIT;

	write_event(writer, track, at_ns, PF__EVENT__TYPE__END, &event);
}

/* Readers sort by time and keep the file's order for ties, so an end can follow its begin. */
static void write_slice(void *writer, const struct gt_viewer_track *track,
			const struct gt_slice *slice)
{
	Pf__Event event = PF__EVENT__INIT;
	Pf__Annotation notes[GT_COUNT(slice->details)], *list[GT_COUNT(slice->details)];
	char *category = (char *)slice->category;
	uint64_t flow = slice->flow;

	for (size_t i = 0; i < slice->detail_count; i++) {
		pf__annotation__init(list[i] = &notes[i]);
		notes[i].name = (char *)slice->details[i].key;
		if (slice->details[i].text)
			notes[i].string_value = gt_printable(slice->details[i].text);
		else
			SET(notes[i], int_value, slice->details[i].number);
	}
	SET(event, name_iid, intern(writer, slice->name));
	event.n_debug_annotations = slice->detail_count;
	event.debug_annotations = list;
	event.n_categories = 1;
	event.categories = &category;
	event.n_flow_ids = flow != 0;
	event.flow_ids = &flow;
	write_event(writer, track, slice->start_ns,
		    slice->instant ? PF__EVENT__TYPE__INSTANT : PF__EVENT__TYPE__BEGIN, &event);
	if (!slice->instant && slice->duration_ns != GT_UNKNOWN)
		write_end(writer, track, slice->start_ns + slice->duration_ns);
	for (size_t i = 0; i < slice->detail_count; i++)
		free(notes[i].string_value);
}

static void write_count(void *writer, const struct gt_viewer_track *track, int64_t at_ns,
			double value)
{
	Pf__Event event = PF__EVENT__INIT;

	SET(event, double_counter_value, value);
	write_event(writer, track, at_ns, PF__EVENT__TYPE__COUNTER, &event);
}

static int write_perfetto(FILE *out, struct gt_summary *summary, const struct gt_style *style)
{
	struct writer writer = {.buffer = {append}, .out = out};
	Pf__Packet first = PF__PACKET__INIT;

	(void)style;
	write_packet(&writer, &first);

	int result =
		gt_viewer_show(summary->file, &(struct gt_viewer){&writer, write_track, write_slice,
								  write_end, write_count});

	gt_map_free(&writer.names, NULL);
	return result;
}

const struct gt_format gt_format_perfetto = {
	.name = "perfetto", .extension = ".pftrace", .binary = true, .write = write_perfetto};
