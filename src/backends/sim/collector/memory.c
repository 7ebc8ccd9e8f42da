#include "backends/sim/collector/memory.h"

#include <stdlib.h>

#define MIDDLE_WAYS 16
#define SMALLEST_L1 16384
/* Memory is dealt to the parts of the L2 in pages of this many lines. */
#define LINES_IN_PAGE 32

static uint32_t cache_count(const struct gt_sim_chip *chip)
{
	return chip->compute_units + chip->middle_count + chip->l2_count;
}

struct gt_memory *gt_memory_open(const struct gt_sim_chip *chip)
{
	struct gt_memory *memory = calloc(1, sizeof(*memory));
	struct gt_cache *caches = calloc(cache_count(chip), sizeof(*caches));
	bool made = true;

	if (!memory || !caches) {
		free(caches);
		free(memory);
		return NULL;
	}
	*memory = (struct gt_memory){.chip = *chip,
				     .caches = caches,
				     .l1 = caches,
				     .middle = caches + chip->compute_units,
				     .l2 = caches + chip->compute_units + chip->middle_count};
	for (uint32_t i = 0; i < chip->compute_units; i++)
		made &= gt_cache_init(&memory->l1[i], chip->l1_bytes, chip->l1_line, chip->l1_ways);
	for (uint32_t i = 0; i < chip->middle_count; i++)
		made &= gt_cache_init(&memory->middle[i], chip->middle_bytes, GT_SIM_L2_LINE,
				      MIDDLE_WAYS);
	for (uint32_t i = 0; i < chip->l2_count; i++)
		made &= gt_cache_init(&memory->l2[i], chip->l2_bytes, GT_SIM_L2_LINE,
				      chip->l2_ways);
	if (made)
		return memory;
	gt_memory_close(memory);
	return NULL;
}

void gt_memory_close(struct gt_memory *memory)
{
	if (!memory)
		return;
	for (uint32_t i = 0; i < cache_count(&memory->chip); i++)
		gt_cache_free(&memory->caches[i]);
	free(memory->caches);
	free(memory);
}

/* Only the L2 outlives a launch, and of several parts only if they are kept coherent. */
void gt_memory_begin_launch(struct gt_memory *memory, uint64_t shared_bytes)
{
	const struct gt_sim_chip *chip = &memory->chip;
	bool keeps_l2 = !chip->starts_cold && (chip->l2_count == 1 || chip->l2_has_homes);
	uint32_t l1_bytes = chip->l1_bytes;

	for (uint32_t i = 0; i < cache_count(chip) - (keeps_l2 ? chip->l2_count : 0); i++)
		gt_cache_clear(&memory->caches[i]);
	if (chip->l1_holds_shared)
		l1_bytes = shared_bytes + SMALLEST_L1 < l1_bytes ? l1_bytes - (uint32_t)shared_bytes
								 : SMALLEST_L1;
	for (uint32_t i = 0; i < chip->compute_units; i++)
		memory->l1[i].sets = l1_bytes / chip->l1_line / chip->l1_ways;
	memory->counts = (struct gt_sim_counts){0};
}

static struct gt_line *use_l2(struct gt_memory *memory, uint32_t part, uint64_t number)
{
	struct gt_line evicted, *line = gt_cache_use(&memory->l2[part], number, &evicted);

	memory->counts.dram_write_bytes += gt_bytes_of(evicted.dirty);
	return line;
}

static bool is_hit(const struct gt_memory *memory, unsigned valid, unsigned pieces,
		   enum gt_access access)
{
	return access == GT_LOAD && memory->chip.l2_hits_by_line ? valid != 0 : !(pieces & ~valid);
}

/* In the part of the L2 that reaches this line's memory. Gives whether it hit. */
static bool serve(struct gt_memory *memory, uint32_t part, uint64_t number, unsigned pieces,
		  enum gt_access access)
{
	struct gt_line *line = use_l2(memory, part, number);
	unsigned missing = pieces & ~line->valid;
	bool hit = is_hit(memory, line->valid, pieces, access);

	if (access != GT_STORE) {
		unsigned fetched =
			gt_whole_sectors(missing, memory->chip.dram_grain) & ~line->valid;

		memory->counts.dram_read_bytes += gt_bytes_of(fetched);
		line->valid |= fetched;
	}
	line->valid |= pieces;
	if (access != GT_LOAD) {
		line->dirty |= pieces;
		memory->dirty_pieces++;
	}
	return hit;
}

/* A part keeps copies of the lines of others, and passes on what it lacks and what is written. */
static bool serve_from_afar(struct gt_memory *memory, uint32_t part, uint32_t home, uint64_t number,
			    unsigned pieces, enum gt_access access)
{
	struct gt_line *copy = use_l2(memory, part, number);
	unsigned missing = pieces & ~copy->valid;
	bool hit = is_hit(memory, copy->valid, pieces, access);

	copy->valid |= pieces;
	if (missing || access != GT_LOAD)
		serve(memory, home, number, access == GT_LOAD ? missing : pieces, access);
	return hit;
}

static void ask_l2(struct gt_memory *memory, uint32_t unit, uint64_t number, unsigned pieces,
		   enum gt_access access)
{
	const struct gt_sim_chip *chip = &memory->chip;
	uint32_t part = unit % chip->l2_count, home = part;

	if (chip->l2_has_homes)
		home = (uint32_t)(gt_scramble(number / LINES_IN_PAGE) % chip->l2_count);
	if (access != GT_STORE)
		pieces = gt_whole_sectors(pieces, chip->l2_sector);

	bool hit = home == part ? serve(memory, part, number, pieces, access)
				: serve_from_afar(memory, part, home, number, pieces, access);

	if (access == GT_LOAD)
		memory->counts.l2_read_bytes += gt_bytes_of(pieces);
	else
		memory->counts.l2_write_bytes += gt_bytes_of(pieces);
	memory->counts.l2_requests++;
	memory->counts.l2_misses += !hit;
}

/* Gives the pieces that a cache lacked, and has now. */
static unsigned fill(struct gt_cache *cache, uint64_t number, unsigned pieces)
{
	struct gt_line evicted, *line = gt_cache_use(cache, number, &evicted);
	unsigned missing = pieces & ~line->valid;

	line->valid |= pieces;
	return missing;
}

void gt_memory_touch(struct gt_memory *memory, uint32_t unit, const struct gt_touch *touch)
{
	const struct gt_sim_chip *chip = &memory->chip;
	uint64_t number = touch->address / GT_SIM_L2_LINE;
	uint64_t first_byte =
		touch->address + GT_SIM_PIECE * (uint64_t)__builtin_ctz(touch->pieces);
	unsigned sectors = gt_whole_sectors(touch->pieces, chip->l1_sector), missing = sectors;

	if (touch->access == GT_LOAD || (touch->access == GT_STORE && chip->l1_keeps_stores))
		missing = fill(&memory->l1[unit], first_byte / chip->l1_line, sectors);
	memory->counts.l1_requests += gt_bytes_of(sectors) / chip->l1_sector;
	memory->counts.l1_misses += gt_bytes_of(missing) / chip->l1_sector;
	if (touch->access != GT_LOAD) {
		ask_l2(memory, unit, number, touch->pieces, touch->access);
		return;
	}
	if (missing && chip->middle_count)
		missing = fill(&memory->middle[unit % chip->middle_count], number, missing);
	if (missing)
		ask_l2(memory, unit, number, missing, GT_LOAD);
}

void gt_memory_end_launch(struct gt_memory *memory)
{
	if (!memory->chip.writes_back_after_launch || !memory->dirty_pieces)
		return;
	for (struct gt_cache *part = memory->l2; part < memory->l2 + memory->chip.l2_count;
	     part++) {
		for (size_t i = 0; part->in_use && i < (size_t)part->sets * part->ways; i++) {
			memory->counts.dram_write_bytes += gt_bytes_of(part->lines[i].dirty);
			part->lines[i].dirty = 0;
		}
	}
	memory->dirty_pieces = 0;
}

void gt_memory_forget(struct gt_memory *memory, uint64_t address, uint64_t size)
{
	for (uint32_t part = 0; size && part < memory->chip.l2_count; part++)
		gt_cache_forget(&memory->l2[part], address / GT_SIM_L2_LINE,
				(address + size - 1) / GT_SIM_L2_LINE);
}
