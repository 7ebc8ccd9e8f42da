# AMD's names that have a portable meaning. `rocprof` and `rocprofv3` use these on other chips.
SQ_WAVES: {formula: waves, note: "they are of this chip's own width, which may be 32 and not 64"}
SQ_WAVES_sum: {formula: waves, note: "they are of this chip's own width, which may be 32 and not 64"}
Wavefronts: {formula: waves, note: "they are of this chip's own width, which may be 32 and not 64"}
SQ_ITEMS: {formula: work_items}
SQ_INSTS: {formula: instructions, note: they are those of this chip's own instruction set}
GRBM_GUI_ACTIVE: {formula: cycles, unit: cycles}
GRBM_COUNT: {formula: cycles, unit: cycles}
FETCH_SIZE: {formula: dram_read_bytes / 1024, unit: KiB}
FetchSize: {formula: dram_read_bytes / 1024, unit: KiB}
WRITE_SIZE: {formula: dram_write_bytes / 1024, unit: KiB}
WriteSize: {formula: dram_write_bytes / 1024, unit: KiB}
WRITE_REQ_32B: {formula: dram_write_bytes / 32}
MemWrites32B: {formula: dram_write_bytes / 32}
L2CacheHit: {formula: l2_hit_rate, unit: percent}
TCC_HIT: {formula: l2_hits, note: they are in this chip's own size of request}
TCC_HIT_sum: {formula: l2_hits, note: they are in this chip's own size of request}
GL2C_HIT: {formula: l2_hits, note: they are in this chip's own size of request}
GL2C_HIT_sum: {formula: l2_hits, note: they are in this chip's own size of request}
TCC_MISS: {formula: l2_misses, note: they are in this chip's own size of request}
TCC_MISS_sum: {formula: l2_misses, note: they are in this chip's own size of request}
GL2C_MISS: {formula: l2_misses, note: they are in this chip's own size of request}
GL2C_MISS_sum: {formula: l2_misses, note: they are in this chip's own size of request}
TCC_REQ: {formula: l2_requests, note: they are in this chip's own size of request}
TCC_REQ_sum: {formula: l2_requests, note: they are in this chip's own size of request}
TCP_TOTAL_CACHE_ACCESSES: {formula: l1_requests, note: they are in this chip's own size of request}
TCP_TOTAL_CACHE_ACCESSES_sum: {formula: l1_requests, note: they are in this chip's own size of request}
SQ_LDS_BANK_CONFLICT: {formula: shared_bank_conflicts}
SQC_LDS_BANK_CONFLICT: {formula: shared_bank_conflicts}
OccupancyPercent: {formula: occupancy, unit: percent, note: it is over the time in which a core was busy}
