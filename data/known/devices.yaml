# What the judge, the advice and the known answers know of a chip. A property of the device comes
# before these. Of the sections that match its chip, vendor, back end and mode, the later one wins.
# A fact is a formula, or one of `first` (that is known), `least` and `most` with a list of them.
# `round` is up or down.
sections:
  - facts:
      narrowest_wave: 8
      widest_wave: 64
      # The bytes of a coalesced read for which each cache counts one request.
      l1_request_bytes: 64
      l2_request_bytes: 64
      # The factor by which that may be off, where it has not been seen on hardware.
      grain_doubt: 4
      # No device comes near this.
      most_bytes_per_second: {first: [4 * peak_bytes_per_second, 1e14]}
      most_flops_fp32: 2 * peak_flops_fp32
      most_flops_fp64: 2 * peak_flops_fp64

  # Whether its programs give a launch's size in groups, as CUDA's do.
  - {vendors: [nvidia], facts: {launches_by_grid: 1}}
  - {backends: [opencl, vulkan, sim], facts: {launches_by_grid: 0}}

  - chips: [nv, "gv1*", "tu1*", "ga1*", "ad1*", "gh1*", "gb*"]
    facts:
      wave_size: 32
      narrowest_wave: 32
      widest_wave: 32
      l1_request_bytes: 32
      l2_request_bytes: 128
      grain_doubt: 1
      clock_hz: 1000 * clock_khz
      rated_bandwidth: 2000 * memory_clock_khz * memory_bus_bits / 8
      # With room for a raised memory clock.
      most_bytes_per_second: {first: [1.2 * rated_bandwidth, 1.5 * peak_bytes_per_second, 1e14]}
  - chips: ["gv1*", "tu1*", "ga1*", "ad1*", "gh1*", "gb*"]
    facts: {fp32_per_clock: 256, matrix_per_clock: 1024}
  - {chips: ["gv1*", "tu1*", ga100], facts: {fp32_per_clock: 128}}
  - {chips: [ga100], facts: {matrix_per_clock: 2048}}
  - {chips: ["gh1*"], facts: {matrix_per_clock: 4096}}
  - {chips: ["gb1*"], facts: {matrix_per_clock: 8192}}

  # From gfx10 on, a kernel may be compiled for either width.
  - chips: ["gfx*"]
    facts:
      wave_size: wave_front_size
      narrowest_wave: 32
      compute_units: simd_count / simd_per_cu
      clock_hz: 1e6 * max_engine_clk_fcompute
      fastest_clock_hz: {first: [clock_hz, 3e9]}
      fp32_per_clock: 128
      # AMD counts traffic between the L2 and the fabric, which the Infinity Cache can serve faster
      # than the memory can.
      most_bytes_per_second: {first: [8 * peak_bytes_per_second, 1e14]}
  - {chips: ["gfx[89]*"], facts: {wave_size: 64, narrowest_wave: 64}}
  - {chips: ["gfx1*"], facts: {wave_size: {first: [wave_front_size, 32]}}}
  - {chips: ["gfx1*"], facts: {waves_per_simd: {first: [max_waves_per_simd, 16]}}}
  - {chips: ["gfx9[45]*", "gfx1*"], facts: {l2_request_bytes: 128}}
  - {chips: [gfx90a, "gfx9[45]?", "gfx1[12]??"], facts: {fp32_per_clock: 256}}
  # As rated for the MI100, one die of the MI250, the MI300X and the MI355X.
  - {chips: [gfx908], facts: {rated_bandwidth: 1.229e12, matrix_per_clock: 1024}}
  - {chips: [gfx90a], facts: {rated_bandwidth: 1.638e12, matrix_per_clock: 1024}}
  - {chips: [gfx942], facts: {rated_bandwidth: 5.3e12, matrix_per_clock: 2048}}
  - {chips: [gfx950], facts: {rated_bandwidth: 8e12, matrix_per_clock: 4096}}

  # The L2's sampled counters count sectors.
  - {vendors: [nvidia], modes: [sample], facts: {l2_request_bytes: 32}}
  - {backends: [sim], facts: {grain_doubt: 1}}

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

# Where a stack frame is, by the name of its file. Frames in `neutral` libraries are passed over.
# Each back end names its vendor's libraries itself.
libraries:
  neutral: ["libc.so*", "libc-*", "ld-*", "libpthread*", "libm.so*", "libdl*", "librt.*",
            "libstdc++*", "libc++*", "libgcc_s*", "lib[almt]san*", "libubsan*", vdso]
  ours: ["libgputally-*"]
