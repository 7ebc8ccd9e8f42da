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
# by `within` percent, then by `slack`. A check is blind when its `needs` is negative or unknown.
# One that expects 0 can fail a counter, and cannot vouch for it.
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
        needs: bytes - 8 * l1_bytes
        blind: the L2 is too near the L1 in size for a working set to fit only one
      l2_hit_rate:
        expect: 100
        least: 75 / grain_doubt
        most: 102
        needs: bytes - 8 * l1_bytes
        blind: the L2 is too near the L1 in size for a working set to fit only one
    peaks: {peak_l2_bytes_per_second: 4 * items * loops}

  beyond_l2:
    pattern: stream
    bytes: 8 * last_cache_bytes
    loops: 32
    needs: bytes - 2 * l2_bytes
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
    needs: bytes - 2 * l2_bytes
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
witness: read_4_mib
