# How to read the portable metrics, which portable.yaml and chips/ describe.
entries:
  work_items:
    high: A large launch. It is the divisor that gives any other count for one thread.
  waves:
    per: work_items over this is the mean number of threads in a wave.
    high: A large launch. It is the divisor that gives any other count for one wave.
  instructions:
    per: waves, for the length of one wave's path.
    high: Long loops, or branches that diverge, since a wave then runs both sides.
  cycles:
    per: The launch's time, for the clock rate.
    high: A long launch, whatever the clock rate was.
  occupancy:
    high: Many waves to hide latency with, which does not make a kernel fast by itself. A low value
      matters only when no unit is busy.
  flops flops_*:
    per: The launch's time, for operations a second to set beside the chip's peak.
    high: Much arithmetic. Set it beside what the algorithm needs.
  l*_requests:
    per: waves, for the look-ups of one wave.
    high: Much traffic at the L%1, or threads that scatter over many lines.
  l*_hits:
    per: l%1_requests, which gives l%1_hit_rate.
    high: Data is used again while the L%1 holds it.
  l*_misses:
    per: l%1_requests, for the miss rate.
    high: Data that is used once, or more of it than the L%1 holds.
  l*_hit_rate:
    high: Data is used again while the L%1 holds it. A kernel that streams has a low rate and can still
      be at its best.
  dram_*_bytes:
    per: The launch's time, for the bandwidth.
    high: Far more than the kernel's data means that it is moved repeatedly, or that threads use little
      of each line.
  dram_bandwidth:
    per: The memory's peak, which `gputally calibrate` measures.
    high: Near the peak, memory is the limit, and only moving less will help.
  shared_bank_conflicts:
    per: cycles times the number of cores, for the share of the time that was lost.
    high: A stride that maps threads to the same bank. Pad or swizzle the array.
  arithmetic_intensity:
    high: Above the chip's peak operations over its peak bandwidth, arithmetic can be the limit. Below
      that, memory is.
  issue_busy:
    high: The kernel is limited by its instructions, so only fewer of them will help.
  matrix_busy:
    high: The kernel is limited by matrix arithmetic, which is the aim for a matrix product.
  fp64_busy:
    high: Double precision is the limit. In float code, look for a constant that lacks its f.
  l1_busy:
    high: Many memory instructions, scattered ones or bank conflicts. Wider accesses need fewer turns.
  l2_busy:
    high: The L2's read bandwidth is the limit. Keep more in shared memory or registers.
  l2_lookup_busy:
    high: Many requests for little data each, as scattered accesses and atomics make.
  l2_*_bytes:
    per: The launch's time, for the bandwidth between the L1 and the L2.
    high: Much traffic gets past the L1.
  bytes_per_*:
    per: The bytes that the wave's threads ask for, which are 128 for 32 floats.
    high: More than they ask for means that the accesses do not coalesce.
  spill_share:
    high: Spilled registers, or a private array with an index that is not known when compiling.
