# What other profilers' files leave unsaid. Formulas for their counters are in chips/.

# The unit of a metric whose file gives none, by the first pattern that its name matches. Values of
# `percent` and `ratio` are not summed over launches.
units:
  # AMD's present names have their units in the catalog. These are older ones, or users' own.
  amd:
    KiB: [FETCH_SIZE, WRITE_SIZE, FetchSize, WriteSize]
    percent: ["*CacheHit", "*Busy", "*Util", "*Utilization", "*Stalled", "*StalledBy*", "*Percent",
              LDSBankConflict, ALUPacking]
    ratio: ["[VSAFLGW]*[a-zUS]Insts", "Mean*", "*Latency", "*Ratio", "Avg*", "*Rate"]
  nvidia:
    ratio:
      ["*.ratio", "*.per_*", "*_per_*", "*.pct*", "*_utilization", "*_efficiency", "*_overhead",
       "*ipc", achieved_occupancy, "* Per *", "*Ipc*", "*Ratio*", "Avg. *"]
    bytes: ["*_bytes"]

# Nsight Compute's sections show these metrics under labels. Formulas use the metric's name.
labels:
  Elapsed Cycles: gpc__cycles_elapsed.max
  Achieved Occupancy: sm__warps_active.avg.pct_of_peak_sustained_active
  Executed Instructions: smsp__inst_executed.sum
  L1/TEX Hit Rate: l1tex__t_sector_hit_rate.pct
  L1 Hit Rate: l1tex__t_sector_hit_rate.pct
  L2 Hit Rate: lts__t_sector_hit_rate.pct
  Memory Throughput [bytes/s]: dram__bytes.sum.per_second

# Nsight Compute's device attributes, as our device properties.
attributes:
  device__attribute_multiprocessor_count: compute_units
  device__attribute_warp_size: wave_size
  device__attribute_max_threads_per_multiprocessor: threads_per_compute_unit
  device__attribute_max_registers_per_multiprocessor: registers_per_compute_unit
  device__attribute_max_shared_memory_per_multiprocessor: shared_bytes_per_compute_unit
  device__attribute_max_blocks_per_multiprocessor: groups_per_compute_unit
  device__attribute_l2_cache_size: l2_bytes
  device__attribute_clock_rate: clock_khz
  device__attribute_memory_clock_rate: memory_clock_khz
  device__attribute_global_memory_bus_width: memory_bus_bits
  "# SMs": compute_units

# The chip, or the family of chips, of each compute capability.
capabilities:
  "7.0": gv100
  "7.2": gv11b
  "7.5": tu1xx
  "8.0": ga100
  "8.6": ga10x
  "8.7": ga10b
  "8.9": ad10x
  "9.0": gh100
  "10.0": gb100
  "10.3": gb110
  "12.0": gb20x
  "12.1": gb20b
