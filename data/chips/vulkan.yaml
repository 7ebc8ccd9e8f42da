# What Vulkan drivers count. A device with no VK_KHR_performance_query is the chip "vulkan". A
# driver's counter has the driver's name for it, in lower case after vk_. RADV's are listed here, as
# Mesa has them (src/amd/vulkan/radv_perfcounter.c); those of other drivers come from the driver.
vendor: vulkan

# Pairs that RADV cannot take in one pass, as found on RDNA2, for planning with no device. A device
# that is present is asked.
apart:
  - [vk_vram_read_size, vk_vram_write_size]
  - [vk_vram_read_size, vk_l2_cache_hit_ratio]

sections:
  - chips: ["vulkan", "vulkan-*", "radv-rdna[234]", "anv-*"]
    counters:
      invocations:
        unit: count
        description: Compute shader invocations that a dispatch ran, as the device counted them.
      vertices:
        unit: count
        description: Vertices that a render pass read.
      primitives:
        unit: count
        description: Points, lines and triangles that a render pass assembled.
      vertex_invocations:
        unit: count
        heading: vertex inv.
        description: Vertex shader invocations in a render pass.
      fragment_invocations:
        unit: count
        heading: fragment inv.
        description: Fragment shader invocations in a render pass.

  - chips: ["radv-rdna[234]"]
    counters:
      vk_gpu_active_cycles: {unit: cycles, description: Cycles in which the GPU had work.}
      vk_waves: {unit: count, description: Waves launched.}
      vk_valu_instructions: {unit: count, description: Vector arithmetic instructions.}
      vk_salu_instructions: {unit: count, description: Scalar arithmetic instructions.}
      vk_vmem_load_instructions: {unit: count, description: Vector loads from memory.}
      vk_smem_load_instructions: {unit: count, description: Scalar loads from memory.}
      vk_vmem_store_instructions: {unit: count, description: Vector stores to memory.}
      vk_lds_instructions: {unit: count, description: Instructions on shared memory (LDS).}
      vk_valu_busy: {unit: percent, description: The share of the time in which the vector units worked.}
      vk_salu_busy: {unit: percent, description: The share of the time in which the scalar units worked.}
      vk_vram_read_size: {unit: bytes, description: Bytes that the L2 fetched from beyond itself.}
      vk_vram_write_size:
        unit: bytes
        description: Bytes that the L2 wrote out, as RADV adds them up.
        note: >-
          RADV takes 32 bytes for each request and 64 more for each wide one, so a 64-byte write
          counts as 96. It does not give the two counts, from which the sum could be mended.
      vk_l0_cache_hit_ratio:
        unit: percent
        description: The share of requests that hit in the vector cache of a compute unit.
      vk_l2_cache_hit_ratio:
        unit: percent
        description: The share of requests that hit in the L2 cache.
    metrics:
      waves: vk_waves
      cycles: vk_gpu_active_cycles
      instructions:
        unsupported: RADV has no total on this chip; see vk_valu_instructions and its like
      l1_hit_rate:
        formula: vk_l0_cache_hit_ratio
        note: >-
          RADV calls this cache L0. It gives a ratio for each launch and not the counts behind it,
          so a row's value is the plain mean of its launches.
      l2_hit_rate:
        formula: vk_l2_cache_hit_ratio
        note: >-
          RADV gives a ratio for each launch and not the counts behind it, so a row's value is the
          plain mean of its launches.
      l1_requests: {unsupported: "RADV gives hit rates, and not the counts behind them"}
      l1_hits: {unsupported: "RADV gives hit rates, and not the counts behind them"}
      l1_misses: {unsupported: "RADV gives hit rates, and not the counts behind them"}
      l2_requests: {unsupported: "RADV gives hit rates, and not the counts behind them"}
      l2_hits: {unsupported: "RADV gives hit rates, and not the counts behind them"}
      l2_misses: {unsupported: "RADV gives hit rates, and not the counts behind them"}
      dram_read_bytes:
        formula: vk_vram_read_size
        note: Counted where requests leave the L2, so what the Infinity Cache serves is in it.
      dram_write_bytes:
        formula: vk_vram_write_size * 2 / 3
        note: >-
          RADV counts a 64-byte write as 96 and a 32-byte one as 32, and gives only the sum. This is
          right for coalesced stores, and up to a third too low for scattered ones.

  - chips: ["radv-rdna[23]"]
    counters:
      vk_gds_instructions: {unit: count, description: Instructions on the global data share.}
      vk_l1_cache_hit_ratio:
        unit: percent
        description: The share of requests that hit in the cache of a shader array, between L0 and L2.

  - chips: ["radv-rdna2"]
    counters:
      vk_instructions: {unit: count, description: "Instructions of all kinds, once for each wave."}
    metrics:
      instructions: vk_instructions

  - chips: ["anv-*"]
    counters:
      vk_gpu_core_clocks: {unit: cycles, description: Clock cycles of the GPU.}
      vk_cs_threads_dispatched: {unit: count, description: Hardware threads launched for compute shaders.}
    metrics:
      cycles: vk_gpu_core_clocks
      waves: vk_cs_threads_dispatched
