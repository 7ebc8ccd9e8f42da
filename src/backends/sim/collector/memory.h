/* A chip's way to memory: an L1 in each compute unit, perhaps a middle level, the L2, and DRAM. */
#ifndef GT_BACKENDS_SIM_COLLECTOR_MEMORY_H
#define GT_BACKENDS_SIM_COLLECTOR_MEMORY_H

#include "backends/sim/chip.h"
#include "backends/sim/collector/cache.h"

#define GT_SIM_PIECE 32

enum gt_access {
	GT_LOAD,
	GT_STORE,
	GT_ATOMIC
};

/* What one instruction of one wave wants from one line of the L1. */
struct gt_touch {
	uint64_t address; /* of 128 bytes */
	uint8_t pieces;   /* a bit for each 32 of them */
	uint8_t access;
	bool ends_instruction;
};

struct gt_memory {
	struct gt_sim_chip chip;
	struct gt_cache *caches, *l1, *middle, *l2;
	struct gt_sim_counts counts; /* of the current launch */
	uint64_t dirty_pieces;       /* at least; spares a search when there is none */
};

/* NULL when memory has run out. */
struct gt_memory *gt_memory_open(const struct gt_sim_chip *chip);
void gt_memory_close(struct gt_memory *memory);

/* `shared_bytes` is the shared memory in use on each compute unit. */
void gt_memory_begin_launch(struct gt_memory *memory, uint64_t shared_bytes);
void gt_memory_touch(struct gt_memory *memory, uint32_t unit, const struct gt_touch *touch);
void gt_memory_end_launch(struct gt_memory *memory);
/* The host has written these bytes, or freed them. */
void gt_memory_forget(struct gt_memory *memory, uint64_t address, uint64_t size);

/* Widens a mask of pieces to whole sectors of `bytes`. */
static inline unsigned gt_whole_sectors(unsigned pieces, uint32_t bytes)
{
	if (bytes == 2 * GT_SIM_PIECE)
		return (pieces & 3 ? 3 : 0) | (pieces & 12 ? 12 : 0);
	return bytes > GT_SIM_PIECE && pieces ? 15 : pieces;
}

static inline uint64_t gt_bytes_of(unsigned pieces)
{
	return GT_SIM_PIECE * (uint64_t)__builtin_popcount(pieces);
}

#endif
