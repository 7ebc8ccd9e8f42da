# The portable metrics: one name asks the same question on every chip. Each chip's formulas are in
# chips/. A formula given here holds wherever a chip does not give its own. `heading` is the title
# of the metric's column in a table.

# Known for every launch, with no counter.
launch:
  time_ns: {unit: ns, description: How long the launch ran on the device.}
  launch_work_items: {unit: count, description: The threads that the launch asked for.}
  launch_group_size: {unit: count, description: The threads in one group or block.}

metrics:
  work_items:
    unit: count
    heading: work items
    formula: launch_work_items
    description: Threads launched.
  waves:
    unit: count
    description: Waves (warps, wavefronts) launched, in the chip's own width.
  instructions:
    unit: count
    heading: instr.
    description: Instructions executed, counted once for each wave.
  cycles:
    unit: cycles
    description: Clock cycles of the shader cores that the launch took.
  occupancy:
    unit: percent
    description: Waves in flight on a busy core, as a share of the most that it can hold.
  flops:
    unit: count
    description: Floating-point operations of any precision. A fused multiply-add counts as two.
  l1_requests:
    unit: count
    heading: L1 requests
    description: Look-ups in the data cache nearest the shader.
  l1_hits:
    unit: count
    heading: L1 hits
    description: Look-ups that found their data in the cache nearest the shader.
  l1_misses:
    unit: count
    heading: L1 misses
    description: Look-ups that did not find their data in the cache nearest the shader.
  l1_hit_rate:
    unit: percent
    heading: L1 hit
    formula: 100 * l1_hits / l1_requests
    description: The share of look-ups that hit in the data cache nearest the shader.
  l2_requests:
    unit: count
    heading: L2 requests
    description: Look-ups in the L2 cache, which all cores share.
  l2_hits:
    unit: count
    heading: L2 hits
    description: Look-ups that found their data in the L2 cache.
  l2_misses:
    unit: count
    heading: L2 misses
    description: Look-ups that did not find their data in the L2 cache.
  l2_hit_rate:
    unit: percent
    heading: L2 hit
    formula: 100 * l2_hits / l2_requests
    description: The share of look-ups that hit in the L2 cache.
  dram_read_bytes:
    unit: bytes
    heading: DRAM rd
    description: Bytes read from device memory.
    note: Near zero when the L2 already holds the data, as it may after an earlier launch.
  dram_write_bytes:
    unit: bytes
    heading: DRAM wr
    description: Bytes written to device memory.
    note: >-
      The L2 is write-back. This reads near zero while it holds what was written, and the write
      may be charged to a later kernel.
  dram_bandwidth:
    unit: bytes/s
    heading: bandwidth
    formula: (dram_read_bytes + dram_write_bytes) * 1e9 / time_ns
    description: Bytes read from and written to device memory in a second.
  shared_bank_conflicts:
    unit: count
    heading: bank conflicts
    description: Extra turns taken because threads met in one bank of shared memory (LDS).
  arithmetic_intensity:
    unit: flops/byte
    heading: flops/byte
    formula: flops / (dram_read_bytes + dram_write_bytes)
    description: Floating-point operations for each byte of device memory traffic.
  # How busy each part was. Their formulas are in chips/utilisation.yaml.
  issue_busy:
    unit: percent
    heading: issue busy
    description: Instructions issued, as a share of the most that the cores could have issued.
  matrix_busy:
    unit: percent
    heading: matrix busy
    description: The share of the time in which the matrix (tensor) cores worked.
  fp64_busy:
    unit: percent
    heading: FP64 busy
    description: The share of the time in which the double-precision units worked.
  l1_busy:
    unit: percent
    heading: L1 busy
    description: The share of the time in which the path to the cache nearest the shader was in use.
  l2_busy:
    unit: percent
    heading: L2 busy
    description: The share of the time in which the L2 was sending data to the cores.
  l2_lookup_busy:
    unit: percent
    heading: L2 look-up busy
    description: Look-ups in the L2, as a share of the most that it can make.
  l2_read_bytes:
    unit: bytes
    heading: L2 rd
    description: Bytes that the cores' caches read from the L2.
  l2_write_bytes:
    unit: bytes
    heading: L2 wr
    description: Bytes that the cores wrote to the L2.
  bytes_per_load:
    unit: bytes
    heading: bytes/load
    description: The size of the cache sectors that one wave's load from global memory touches.
  bytes_per_store:
    unit: bytes
    heading: bytes/store
    description: The size of the cache sectors that one wave's store to global memory touches.
  spill_share:
    unit: percent
    heading: spills
    description: The share of L1 look-ups that are for threads' private (local, scratch) memory.

# A table that has no room for all of `default` shows it from the left.
groups:
  default: [l1_hit_rate, l2_hit_rate, dram_read_bytes, dram_write_bytes, waves, dram_bandwidth,
            instructions]
  cache: [l1_requests, l1_hits, l1_misses, l1_hit_rate, l2_requests, l2_hits, l2_misses,
          l2_hit_rate]
  memory: [dram_read_bytes, dram_write_bytes, dram_bandwidth, shared_bank_conflicts]
  compute: [work_items, waves, instructions, cycles, flops]
  occupancy: [occupancy, waves, work_items]
  roofline: [dram_read_bytes, dram_write_bytes, dram_bandwidth, flops, arithmetic_intensity]
  bottlenecks: [dram_bandwidth, dram_read_bytes, dram_write_bytes, l1_hit_rate, l2_hit_rate, cycles,
                occupancy, issue_busy, matrix_busy, fp64_busy, l1_busy, l2_busy, l2_lookup_busy,
                l2_read_bytes, l2_write_bytes, bytes_per_load, bytes_per_store, spill_share,
                shared_bank_conflicts, waves, work_items]
  full: [work_items, waves, instructions, cycles, occupancy, l1_requests, l1_hits, l1_misses,
         l1_hit_rate, l2_requests, l2_hits, l2_misses, l2_hit_rate, dram_read_bytes,
         dram_write_bytes, dram_bandwidth, shared_bank_conflicts, flops, arithmetic_intensity]
