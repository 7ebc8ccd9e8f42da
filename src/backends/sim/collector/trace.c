/* Coalescing: from the addresses of a wave's lanes to the lines and banks that they meet in. */
#include "backends/sim/collector/trace.h"

#include <stdlib.h>
#include <string.h>

#define WIDEST_ACCESS 16 /* bytes for a lane; a wider one takes several instructions */
#define LONGEST_VECTOR 16
#define BANKS 32
#define BANK_BYTES 4

void gt_trace_free(struct gt_trace *trace)
{
	if (!trace)
		return;
	free(trace->touches);
	free(trace->stretches);
	free(trace);
}

bool gt_make_room(void *items, size_t *capacity, size_t wanted, size_t size)
{
	void *old, *grown;

	if (wanted <= *capacity)
		return true;
	memcpy(&old, items, sizeof(old));
	grown = reallocarray(old, 2 * wanted, size);
	if (!grown)
		return false;
	memcpy(items, &grown, sizeof(grown));
	*capacity = 2 * wanted;
	/* cppcheck-suppress memleak ; it was stored through `items` */
	return true;
}

static bool absorb(struct gt_memory_request *whole, const struct gt_memory_request *part)
{
	uint64_t offset = part->addresses[0] - whole->addresses[0], end = offset + part->size;

	if (!whole->of_vector || !whole->size || whole->access != part->access ||
	    whole->shared != part->shared || whole->lane_count != part->lane_count ||
	    offset > whole->size || (end > whole->size && end > WIDEST_ACCESS))
		return false;
	for (uint32_t lane = 1; lane < part->lane_count; lane++)
		if (part->addresses[lane] - whole->addresses[lane] != offset)
			return false;
	whole->size = end > whole->size ? (uint32_t)end : whole->size;
	return true;
}

void gt_requests_rejoin(struct gt_memory_request *requests, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct gt_memory_request *part = &requests[i];

		for (size_t back = 1;
		     part->of_vector && part->size && back <= i && back <= LONGEST_VECTOR; back++)
			if (absorb(&requests[i - back], part))
				part->size = 0;
	}
}

static void add_piece(struct gt_trace *trace, size_t first, uint32_t line_bytes, uint64_t piece,
		      uint8_t access)
{
	uint64_t address = piece * GT_SIM_PIECE / GT_SIM_L2_LINE * GT_SIM_L2_LINE;
	unsigned bit = 1u << piece % (GT_SIM_L2_LINE / GT_SIM_PIECE);
	unsigned line = gt_whole_sectors(bit, line_bytes);

	for (size_t i = trace->touch_count; i-- > first;) {
		if (trace->touches[i].address == address && trace->touches[i].pieces & line) {
			trace->touches[i].pieces |= bit;
			return;
		}
	}
	trace->touches[trace->touch_count++] =
		(struct gt_touch){.address = address, .pieces = (uint8_t)bit, .access = access};
}

static void add_global(struct gt_trace *trace, const struct gt_sim_chip *chip,
		       const struct gt_memory_request *request, uint32_t offset, uint32_t size)
{
	size_t first = trace->touch_count;
	bool loads = request->access == GT_LOAD;

	if (!gt_make_room(&trace->touches, &trace->touch_capacity,
			  first + 2 * (size_t)request->lane_count, sizeof(*trace->touches))) {
		trace->incomplete = true;
		return;
	}
	for (uint32_t lane = 0; lane < request->lane_count; lane++) {
		uint64_t start = request->addresses[lane] + offset;

		for (uint64_t piece = start / GT_SIM_PIECE;
		     piece <= (start + size - 1) / GT_SIM_PIECE; piece++)
			add_piece(trace, first, chip->l1_line, piece, request->access);
	}
	trace->touches[trace->touch_count - 1].ends_instruction = true;

	uint64_t *requests = loads ? &trace->counts.loads : &trace->counts.stores;
	uint64_t *bytes = loads ? &trace->counts.load_bytes : &trace->counts.store_bytes;

	++*requests;
	for (size_t i = first; i < trace->touch_count; i++)
		*bytes += gt_bytes_of(gt_whole_sectors(trace->touches[i].pieces, chip->l1_sector));
}

/* The turns that these lanes take: the most different words in any one bank. */
static uint32_t turns_for(const uint64_t *addresses, uint32_t count, uint32_t offset)
{
	uint32_t words_in[BANKS] = {0}, most = 0;

	for (uint32_t lane = 0; lane < count; lane++) {
		uint64_t word = (addresses[lane] + offset) / BANK_BYTES;
		uint32_t *words = &words_in[word % BANKS], earlier = *words ? 0 : lane;

		while (earlier < lane && (addresses[earlier] + offset) / BANK_BYTES != word)
			earlier++;
		if (earlier == lane && ++*words > most)
			most = *words;
	}
	return most;
}

/* The banks serve 128 bytes at a time, so wide accesses meet only those of their neighbours. */
static void add_shared(struct gt_trace *trace, const struct gt_memory_request *request,
		       uint32_t offset, uint32_t size)
{
	uint32_t together = BANKS * BANK_BYTES / (size > BANK_BYTES ? size : BANK_BYTES);

	for (uint32_t lane = 0; lane < request->lane_count; lane += together) {
		uint32_t left = request->lane_count - lane;

		trace->counts.bank_conflicts +=
			turns_for(request->addresses + lane, left < together ? left : together,
				  offset) -
			1;
	}
}

void gt_trace_add(struct gt_trace *trace, const struct gt_sim_chip *chip,
		  const struct gt_memory_request *request)
{
	for (uint32_t offset = 0; offset < request->size; offset += WIDEST_ACCESS) {
		uint32_t left = request->size - offset;
		uint32_t size = left < WIDEST_ACCESS ? left : WIDEST_ACCESS;

		if (request->shared)
			add_shared(trace, request, offset, size);
		else
			add_global(trace, chip, request, offset, size);
	}
}

void gt_trace_end_stretch(struct gt_trace *trace, uint32_t phase)
{
	size_t count = trace->stretch_count, start = count ? trace->stretches[count - 1].end : 0;

	if (start == trace->touch_count)
		return;
	if (gt_make_room(&trace->stretches, &trace->stretch_capacity, count + 1,
			 sizeof(*trace->stretches)))
		trace->stretches[trace->stretch_count++] =
			(struct gt_stretch){start, trace->touch_count, phase};
	else
		trace->incomplete = true;
}
