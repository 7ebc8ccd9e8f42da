# How NVIDIA's chips are sampled. The names come from CUPTI's host API, and of each list of names
# the first that the chip can sample is used.

# Stands still while the device is idle.
activity: [gr__cycles_active.sum]

# Portable metrics whose usual counters cannot be sampled, or would not share a pass with the rest.
# One is `count`, or the `share` of it that a ratio gives, or the `rest` of it.
stand_ins:
  instructions:
    count: [sm__inst_executed_realtime.sum]
  waves:
    count: [tpc__warps_launched_shader_cs.sum]
    compute_only: true
  l2_requests:
    count: [lts__t_sectors_srcunit_tex.sum]
    remark: by_sectors
  l2_hits:
    count: [lts__t_sectors_srcunit_tex.sum]
    share: l2_hit_ratio
    remark: by_sectors
  l2_misses:
    count: [lts__t_sectors_srcunit_tex.sum]
    rest: l2_hit_ratio
    remark: by_sectors

# Before 12.9, CUPTI samples these only under another name, or as a `percent` of a `peak` for each
# of the cycles in `count`. The memory's peak follows from its bus and the cycles of one `channel`.
before_12_9:
  dram__bytes_read.sum:
    count: [dram__cycles_elapsed.sum]
    percent: [dram__read_throughput.avg.pct_of_peak_sustained_elapsed]
    channel: dram__cycles_elapsed.avg
  dram__bytes_write.sum:
    count: [dram__cycles_elapsed.sum]
    percent: [dram__write_throughput.avg.pct_of_peak_sustained_elapsed]
    channel: dram__cycles_elapsed.avg
  l1tex__t_sectors.sum: {count: [SM_B.TriageCompute.l1tex__t_sectors.sum]}
  l1tex__t_sectors_lookup_hit.sum: {count: [SM_B.TriageCompute.l1tex__t_sectors_lookup_hit.sum]}
  l1tex__t_sectors_lookup_miss.sum: {count: [SM_B.TriageCompute.l1tex__t_sectors_lookup_miss.sum]}
  lts__t_sectors_srcunit_tex.sum:
    chips: [gh100]
    count: [lts__cycles_elapsed.sum]
    percent: [LTS.TriageCompute.lts__t_sector_throughput_srcunit_tex.avg.pct_of_peak_sustained_elapsed]
    peak: 2

l2_hit_ratio:
  - LTS.TriageCompute.lts__average_t_sector_hit_rate_srcunit_tex_realtime.ratio
  - lts__average_t_sector_hit_rate_srcunit_tex_realtime.ratio

by_sectors: >-
  from samples, which count the L2's sectors where exact mode counts its requests, so the two modes
  differ

# What CUPTI's tracing of concurrent kernels adds to a launch, measured on an H100.
tracing:
  counters: [instructions, smsp__inst_executed.sum, sm__inst_executed.sum,
             sm__inst_executed_realtime.sum]
  each_warp: 8
  each_launch: 40
