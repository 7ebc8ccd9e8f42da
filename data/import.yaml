# What other profilers' files leave unsaid.

# Second choices for a portable metric, when a file lacks what the chip's own formula needs or does
# not name its chip. The first one that the file can feed is taken, in the order of this list.
formulas:
  - vendor: amd
    metrics:
      waves: [SQ_WAVES, SQ_WAVES_sum, Wavefronts]
      l2_hits: [TCC_HIT_sum, GL2C_HIT_sum, "reduce(TCC_HIT, sum)", "reduce(GL2C_HIT, sum)"]
      l2_misses: [TCC_MISS_sum, GL2C_MISS_sum, "reduce(TCC_MISS, sum)", "reduce(GL2C_MISS, sum)"]
      l2_requests: [l2_hits + l2_misses]
      l2_hit_rate: [L2CacheHit]
      l1_requests: [TCP_TOTAL_CACHE_ACCESSES_sum]
      shared_bank_conflicts: [SQ_LDS_BANK_CONFLICT, SQC_LDS_BANK_CONFLICT]
      occupancy: [OccupancyPercent]
      dram_write_bytes: [WRITE_SIZE * 1024, WriteSize * 1024]
  # FETCH_SIZE has been seen to read half, or nothing, on the chips that are excepted.
  - vendor: amd
    except: [gfx950, "gfx115*", "gfx12*"]
    metrics:
      dram_read_bytes: [FETCH_SIZE * 1024, FetchSize * 1024]
  - vendor: nvidia
    metrics:
      waves: [sm__warps_launched.sum, smsp__warps_launched.sum, warps_launched]
      instructions: [smsp__inst_executed.sum, sm__inst_executed.sum, inst_executed]
      cycles: [gpc__cycles_elapsed.max, sm__cycles_elapsed.max]
      occupancy: [sm__warps_active.avg.pct_of_peak_sustained_active, 100 * achieved_occupancy]
      l1_hit_rate: [l1tex__t_sector_hit_rate.pct, tex_cache_hit_rate]
      # The first is by sectors, where the chips' own formula is by requests.
      l2_hit_rate: [lts__t_sector_hit_rate.pct, l2_tex_hit_rate]
      dram_read_bytes:
        [dram__bytes_read.sum, dram__bytes_op_read.sum, 32 * dram__sectors_read.sum,
         32 * dram__sectors_op_read.sum, 32 * dram_read_transactions]
      dram_write_bytes:
        [dram__bytes_write.sum, dram__bytes_op_write.sum, 32 * dram__sectors_write.sum,
         32 * dram__sectors_op_write.sum, 32 * dram_write_transactions]
      dram_bandwidth:
        [dram__bytes.sum * 1e9 / time_ns, dram__bytes.sum.per_second,
         dram_read_throughput + dram_write_throughput]
      shared_bank_conflicts:
        [l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum
         + l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum,
         shared_ld_bank_conflict + shared_st_bank_conflict]
      flops: [flop_count_sp + flop_count_dp + flop_count_hp]

# The unit of a metric whose file gives none, by the first pattern that its name matches. Values of
# `percent` and `ratio` are not summed over launches.
units:
  amd:
    KiB: [FETCH_SIZE, WRITE_SIZE, FetchSize, WriteSize, RDATA1_SIZE]
    percent:
      ["*[a-z]CacheHit", L2CacheHit, L1CacheHit, CacheHit, "*Busy", "*Util", "*_UTIL", "*Utilization",
       "*Stalled", "*StalledBy*", "*Percent", LDSBankConflict, ALUPacking, FastPath*, PathUtil*]
    ratio:
      ["[VSAFLGW]*[a-zUS]Insts", "Mean*", "*Latency", "*_avr", "*_min", "*_max", "*Ratio", "Avg*",
       "*Rate"]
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
