# What the trust checks and the known answers need to know of a device. A property of the device
# comes before these. Of the sections that match its chip, vendor, back end and mode, the later one
# wins. A value is a formula, or a list of formulas of which the first that has a value counts.
sections:
  - facts:
      wave_size: 32
      narrowest_wave: 8
      widest_wave: 64
      compute_units: 16
      l1_bytes: 16384
      l2_bytes: 4194304
      # All the cache that stands before the memory chips.
      last_cache_bytes: l2_bytes
      # The bytes of a coalesced read for which each cache counts one request.
      l1_request_bytes: 64
      l2_request_bytes: 64
      # The factor by which that may be off, where it has not been seen on hardware.
      grain_doubt: 4
      threads_per_compute_unit: 2048
      # How much the known kernels may do, and how often each runs.
      largest_bytes: 536870912
      busy_groups: 64 * compute_units
      fma_loops: 64
      rereads: 64
      rounds: 12
      # The pause after each, in which a slow sampler can tell it from the next.
      gap_us: 1000
      measures_peaks: 1
      # A source with no counters of its own may still get them from a sampler.
      may_count: 1
      # No device comes near this.
      most_bytes_per_second: [4 * peak_bytes_per_second, 100000000000000]
      most_flops_fp32: 2 * peak_flops_fp32
      most_flops_fp64: 2 * peak_flops_fp64

  - chips: [nv, "gv1*", "tu1*", "ga1*", "ad1*", "gh1*", "gb*"]
    facts:
      narrowest_wave: 32
      widest_wave: 32
      l1_bytes: 32768
      l1_request_bytes: 32
      l2_request_bytes: 128
      grain_doubt: 1
      # The pins' rate, with room for a raised memory clock.
      most_bytes_per_second:
        - 1.2 * 2000 * memory_clock_khz * memory_bus_bits / 8
        - 1.5 * peak_bytes_per_second
        - 100000000000000

  # AMD counts traffic between the L2 and the fabric, which the Infinity Cache can serve faster
  # than the memory can.
  - chips: ["gfx*"]
    facts:
      narrowest_wave: 32
      most_bytes_per_second: [8 * peak_bytes_per_second, 100000000000000]

  - chips: ["gfx[89]*"]
    facts: {wave_size: 64, narrowest_wave: 64, widest_wave: 64}

  - chips: ["gfx94*", "gfx95*"]
    facts: {l1_bytes: 32768, l2_request_bytes: 128, last_cache_bytes: 268435456}

  # A kernel may be compiled for either width.
  - chips: ["gfx1*"]
    facts: {narrowest_wave: 32, widest_wave: 64, l2_request_bytes: 128, last_cache_bytes: 134217728}

  - {modes: [sample], facts: {rounds: 48}}
  - {vendors: [nvidia], backends: [opencl, vulkan], facts: {samples_unasked: 1}}
  # Each set of counters needs several turns, and each window all the kernels. The L2's sampled
  # counters count sectors.
  - {vendors: [nvidia], modes: [sample], facts: {rounds: 600, gap_us: 20, l2_request_bytes: 32}}

  - vendors: [software]
    facts:
      {largest_bytes: 33554432, l2_bytes: 1048576, busy_groups: 16, fma_loops: 8, rereads: 4,
       rounds: 2}

  - {vendors: [software], backends: [opencl], facts: {may_count: 0}}
  - {vendors: [software], chips: [vulkan], facts: {may_count: 0}}

  # An interpreter is slow, and its times say nothing of a chip.
  - backends: [sim]
    facts:
      {largest_bytes: 16777216, busy_groups: 2, fma_loops: 4, rereads: 6, rounds: 1,
       measures_peaks: 0, grain_doubt: 1}

# A block's counters go dark together when its clock is gated. Most can truly be zero, so a block is
# doubted only when it holds a `never_zero` set: counters that cannot all be zero while kernels run.
# Those under `never_zero_at_first` can be, once the caches are warm, or for a small kernel.
blocks:
  GRBM:
    members: ["GRBM_*", GPUBusy, GPU_UTIL]
    never_zero: [[GRBM_COUNT], [GRBM_GUI_ACTIVE]]
  SQ:
    members: ["SQ_*", "SQC_*", Wavefronts]
    never_zero: [[SQ_WAVES], [SQ_WAVES_sum], [Wavefronts], [SQ_CYCLES], [SQ_BUSY_CYCLES],
                 [SQ_WAVE_CYCLES], [SQ_INSTS], [SQ_INSTS_ALL]]
  L2:
    members: ["GL2C_*", "TCC_*", FETCH_SIZE, WRITE_SIZE, FetchSize, WriteSize, L2CacheHit]
    never_zero: [["GL2C_HIT*", "GL2C_MISS*"], ["TCC_HIT*", "TCC_MISS*"], [TCC_REQ], [TCC_REQ_sum],
                 [TCC_CYCLE], [TCC_CYCLE_sum], [GL2C_REQ], [GL2C_REQ_sum], [FETCH_SIZE, L2CacheHit]]
    never_zero_at_first:
      - [FETCH_SIZE]
      - [FetchSize]
      - ["GL2C_EA_RDREQ_32B*", "GL2C_EA_RDREQ_64B*", "GL2C_EA_RDREQ_128B*"]
      - [GL2C_EA_RDREQ]
      - [TCC_EA_RDREQ]
      - [TCC_EA0_RDREQ]
      - [TCC_EA_RDREQ_sum]
      - [TCC_EA0_RDREQ_sum]
  SM:
    members: ["sm__*", "smsp__*"]
    never_zero: [[sm__warps_launched.sum], [smsp__warps_launched.sum], [sm__inst_executed.sum],
                 [smsp__inst_executed.sum], ["sm__cycles_elapsed.*"], ["sm__cycles_active.sum"]]
  GPC:
    members: ["gpc__*"]
    never_zero: [["gpc__cycles_elapsed.*"]]

# A counter with the first of these in its name counts a part of the one that has the second there.
parts:
  - [REQ_32B, REQ]
  - [REQ_64B, REQ]
  - [REQ_96B, REQ]
  - [REQ_128B, REQ]
  - [TCC_HIT, TCC_REQ]
  - [GL2C_HIT, GL2C_REQ]

# Registers that are narrow enough to wrap within a launch.
narrow:
  - {chips: ["gfx12*"], counters: ["SQ_*", "SQC_*"], clocks: ["SQ_*CYCLES"], bits: 32}

# Vendors' names that ask what a portable metric asks, and how many of its units one of theirs is.
same_as:
  SQ_WAVES: [waves, 1]
  SQ_WAVES_sum: [waves, 1]
  Wavefronts: [waves, 1]
  smsp__warps_launched.sum: [waves, 1]
  sm__warps_launched.sum: [waves, 1]
  sm__inst_executed.sum: [instructions, 1]
  FETCH_SIZE: [dram_read_bytes, 1024]
  FetchSize: [dram_read_bytes, 1024]
  WRITE_SIZE: [dram_write_bytes, 1024]
  WriteSize: [dram_write_bytes, 1024]
  L2CacheHit: [l2_hit_rate, 1]
  GL2C_HIT: [l2_hits, 1]
  GL2C_HIT_sum: [l2_hits, 1]
  GL2C_MISS: [l2_misses, 1]
  GL2C_MISS_sum: [l2_misses, 1]
  TCC_HIT: [l2_hits, 1]
  TCC_HIT_sum: [l2_hits, 1]
  TCC_MISS: [l2_misses, 1]
  TCC_MISS_sum: [l2_misses, 1]
  dram__sectors_read.sum: [dram_read_bytes, 32]
  dram__sectors_write.sum: [dram_write_bytes, 32]

# The properties of a device that a calibration depends on, by back end.
fingerprint:
  nvidia: [driver_version, cuda_driver, cupti, clock_state]
  amd: [driver_version, rocprofiler_sdk, clock_state]
  opencl: ["opencl_driver*", clock_state]
  vulkan: ["vulkan_driver*", vulkan_profiling_lock, clock_state]
  sim: [l1_bytes, l2_bytes]

# Where a stack frame is, by the name of its file. Frames in `neutral` libraries are passed over.
libraries:
  neutral: ["libc.so*", "libc-*", "ld-*", "libpthread*", "libm.so*", "libdl*", "librt.*",
            "libstdc++*", "libc++*", "libgcc_s*", "lib[almt]san*", "libubsan*", "[[]vdso*", "linux-vdso*"]
  ours: ["libgputally-*"]
  vendor: ["libcuda.*", "libcupti*", "libnvperf*", "libnvidia-*", "libcudart*", "librocprofiler*",
           "libhsa*", "libamd*", "libhiprtc*", "libdrm*", "libOpenCL*", "libpocl*", "liboclgrind*",
           "libvulkan*", "libVkLayer*", "libigdrcl*", "libRusticl*", "libGLX_nvidia*"]
