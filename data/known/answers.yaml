# Kernels whose answers are known. Numbers are formulas over the facts of devices.yaml, the kernel's
# own sizes, its time_ns, and in a check the `expected` value.
#
# A kernel has `items` threads in groups of 256, and walks `bytes` of a buffer (at most
# largest_bytes). Thread i starts at element i * stride and takes `loops` steps of `step` elements,
# wrapping round. By default the threads take each element once. The patterns:
#   empty            nothing
#   read             loads and adds one float a step
#   stream, write    load and add, or store, four floats a step
#   banks            loads word (i % 32) * stride of shared memory, `loops` times
#   chain            128 * loops fused multiply-adds, each waiting for the last
#   fma32, fma64     as many, in independent chains
#
# A check passes from `least` to `most`. By default those are `expect`, widened by the `factor`, then
# by `within` percent, then by `slack`. A check is blind unless its `lacks` is known to be 0.
# One that expects 0 can fail a counter, and cannot vouch for it.
#
# `sections` are as in devices.yaml. They size the kernels, and guess what that file does not know.
sections:
  - facts:
      wave_size: 32
      compute_units: 16
      l1_bytes: 16384
      l2_bytes: 4194304
      # All the cache that stands before the memory chips.
      last_cache_bytes: l2_bytes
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

  - chips: [nv, "gv1*", "tu1*", "ga1*", "ad1*", "gh1*", "gb*"]
    facts: {l1_bytes: 32768}
  - chips: ["gfx94*", "gfx95*"]
    facts: {l1_bytes: 32768,  last_cache_bytes: 268435456}
  - {chips: ["gfx1*"], facts: { last_cache_bytes: 134217728}}

  - {modes: [sample], facts: {rounds: 48}}
  - {vendors: [nvidia], backends: [opencl, vulkan], facts: {samples_unasked: 1}}
  - {vendors: [nvidia], backends: [nvidia], facts: {samples_by_default: 1}}
  # Each set of counters needs several turns, and each window all the kernels.
  - {vendors: [nvidia], modes: [sample], facts: {rounds: 600, gap_us: 20}}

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
       measures_peaks: 0}

kernels:
  empty:
    pattern: empty
    items: 256
    checks:
      l1_requests: {expect: 0, slack: 256}
      l2_requests: {expect: 0, slack: 4096}
      dram_read_bytes: {expect: 0, slack: 1048576}
      flops: {expect: 0, slack: 1024}

  waves:
    pattern: empty
    items: 1048576
    checks:
      work_items: {expect: items}
      waves: {expect: items / wave_size, least: items / widest_wave * 0.99, within: 1}

  read_4_mib:
    pattern: read
    bytes: 4194304
    checks:
      l1_requests: {expect: bytes / l1_request_bytes, factor: grain_doubt, within: 2}
      l1_misses: {expect: bytes / l1_request_bytes, factor: grain_doubt, within: 2}
      l2_requests: {expect: bytes / l2_request_bytes, factor: grain_doubt, within: 2}

  # Each thread reads from a line of its own.
  strided:
    pattern: read
    bytes: 4194304
    stride: 32
    checks:
      l1_requests: {expect: items, factor: grain_doubt, within: 2}
      l2_requests: {expect: items, factor: grain_doubt, within: 2}

  inside_l1:
    pattern: read
    bytes: 4096
    items: 256 * busy_groups
    loops: 256
    step: 256
    checks:
      l1_hits: {expect: 4 * items * loops / l1_request_bytes, factor: grain_doubt, within: 5}
      l1_hit_rate: {expect: 100, least: 95, most: 102}

  inside_l2:
    pattern: read
    bytes: l2_bytes / 8
    items: bytes / 4
    loops: rereads
    step: items * 23 / 64 + 256
    checks:
      l2_hits:
        expect: 4 * items * loops / l2_request_bytes
        factor: grain_doubt
        least: 0.85 * expected * (loops - 1) / loops / grain_doubt
        within: 5
        lacks: 8 * l1_bytes - bytes
        blind: the L2 is too near the L1 in size for a working set to fit only one
      l2_hit_rate:
        expect: 100
        least: 75 / grain_doubt
        most: 102
        lacks: 8 * l1_bytes - bytes
        blind: the L2 is too near the L1 in size for a working set to fit only one
    peaks: {peak_l2_bytes_per_second: 4 * items * loops}

  beyond_l2:
    pattern: stream
    bytes: 8 * last_cache_bytes
    loops: 32
    lacks: 2 * l2_bytes - bytes
    blind: the device cannot walk a buffer twice as large as its L2
    checks:
      l1_hit_rate: {expect: 0, most: 5 + 27 * (grain_doubt - 1)}
      l2_hit_rate: {expect: 0, most: 5 + 100 * l2_bytes / bytes + 17 * (grain_doubt - 1)}
      l2_misses:
        {expect: bytes / l2_request_bytes, factor: grain_doubt, within: 5,
         slack: l2_bytes / l2_request_bytes}
      dram_read_bytes: {expect: bytes, least: 0.98 * bytes - l2_bytes, within: 15}
      dram_bandwidth: {expect: bytes * 1e9 / time_ns, within: 20 + 100 * l2_bytes / bytes}
      arithmetic_intensity: {expect: 0.25, within: 20 + 100 * l2_bytes / bytes}
    peaks: {peak_bytes_per_second: bytes}

  write:
    pattern: write
    bytes: 8 * last_cache_bytes
    loops: 32
    lacks: 2 * l2_bytes - bytes
    blind: the L2 is write-back, and could hold too much of the largest buffer that fits
    checks:
      dram_write_bytes: {expect: bytes, least: 0.98 * bytes - l2_bytes, within: 15}

  no_conflicts:
    pattern: banks
    items: 256 * busy_groups
    loops: 64
    checks:
      shared_bank_conflicts: {expect: 0, slack: items / 32 * loops}

  # 32 threads meet in one bank, and 31 of them wait.
  conflicts:
    pattern: banks
    items: 256 * busy_groups
    stride: 32
    loops: 64
    checks:
      shared_bank_conflicts: {expect: 31 * items / 32 * loops, factor: grain_doubt, within: 5}

  arithmetic:
    pattern: chain
    items: 256 * busy_groups
    loops: fma_loops
    checks:
      flops: {expect: 2 * 128 * items * loops, within: 2}
      flops_fp32: {expect: 2 * 128 * items * loops, within: 2}
      # The loop around them takes a few more.
      instructions:
        {expect: 128 * items * loops / wave_size, least: 128 * items * loops / widest_wave,
         within: 15}
      cycles:
        expect: time_ns * clock_khz / 1e6
        least: time_ns * clock_khz / 5e6
        within: 40
        blind: the device's clock rate is not known
      occupancy: {expect: 100, least: 40, most: 102}

  one_group:
    pattern: chain
    items: 256
    loops: fma_loops
    checks:
      occupancy: {expect: 100 * 256 / threads_per_compute_unit, least: 0, most: 30}

  fp32:
    pattern: fma32
    items: 256 * busy_groups
    loops: fma_loops
    peaks: {peak_flops_fp32: 2 * 128 * items * loops}

  fp64:
    pattern: fma64
    items: 256 * busy_groups
    loops: fma_loops
    checks:
      flops_fp64: {expect: 2 * 128 * items * loops, within: 2}
    peaks: {peak_flops_fp64: 2 * 128 * items * loops}

# The kernel that is run after a crash, to see whether the same recipe fails for any program.
after_crash: read_4_mib
