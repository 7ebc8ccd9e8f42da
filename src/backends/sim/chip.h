/* The simulated chip, as the host half reads it from data/sim and hands it to the collector. */
#ifndef GT_BACKENDS_SIM_CHIP_H
#define GT_BACKENDS_SIM_CHIP_H

#include <stdint.h>

#define GT_SIM_L2_LINE 128
#define GT_SIM_WIDEST_WAVE 64

/* Each number is an order too, under its name after this prefix. So are the four texts. */
#define GT_SIM_CONFIG "sim-"

#define GT_SIM_CHIP_NUMBERS(X)                                                                     \
	X(wave_size)                                                                               \
	X(compute_units)                                                                           \
	X(threads_per_compute_unit)                                                                \
	X(groups_per_compute_unit)                                                                 \
	X(shared_bytes_per_compute_unit)                                                           \
	X(l1_bytes)  /* in each compute unit */                                                    \
	X(l1_line)   /* the most that one request to the next level covers */                      \
	X(l1_sector) /* what the L1 fetches, and counts its look-ups in */                         \
	X(l1_ways)                                                                                 \
	X(l1_holds_shared) /* shared memory is carved out of the L1 */                             \
	X(l1_keeps_stores) /* else they pass it by, and count as misses */                         \
	X(middle_count)    /* read-only caches between the L1 and the L2 */                        \
	X(middle_bytes)                                                                            \
	X(l2_count) /* compute units are dealt to the parts of the L2 in turn */                   \
	X(l2_bytes) /* in each part */                                                             \
	X(l2_ways)                                                                                 \
	X(l2_sector)                                                                               \
	X(l2_has_homes)    /* only one part reaches an address's memory; the others ask it */      \
	X(l2_hits_by_line) /* a load hits if its line is there, even without its sector */         \
	X(dram_grain)      /* the least that is read from memory */                                \
	X(writes_back_after_launch)                                                                \
	X(starts_cold) /* by --cold-caches: each launch finds the L2 empty */

struct gt_sim_chip {
#define X(name) uint32_t name;
	GT_SIM_CHIP_NUMBERS(X)
#undef X
};

/* What the model counts. data/chips/sim.yaml describes each, with sim_ before its name. */
#define GT_SIM_COUNTERS(X)                                                                         \
	X(waves)                                                                                   \
	X(instructions)                                                                            \
	X(flops)                                                                                   \
	X(l1_requests)                                                                             \
	X(l1_misses)                                                                               \
	X(l2_requests)                                                                             \
	X(l2_misses)                                                                               \
	X(dram_read_bytes)                                                                         \
	X(dram_write_bytes)                                                                        \
	X(bank_conflicts)                                                                          \
	X(loads)                                                                                   \
	X(load_bytes)                                                                              \
	X(stores)                                                                                  \
	X(store_bytes)                                                                             \
	X(l2_read_bytes)                                                                           \
	X(l2_write_bytes)

struct gt_sim_counts {
#define X(name) uint64_t name;
	GT_SIM_COUNTERS(X)
#undef X
};

#endif
