# What the cache model of `--backend sim` counts, whichever chip it plays.
vendor: sim
sections:
  - chips: [sim]
    metrics_from: amd/translations.yaml
    constants:
      dram_grain: {description: The least that the model reads from memory.}
    counters:
      sim_loads: {unit: count, description: "Loads from global memory, once for each wave."}
      sim_stores: {unit: count, description: "Stores and atomics, once for each wave."}
      sim_load_bytes: {unit: bytes, description: The L1 sectors that the loads touched.}
      sim_store_bytes: {unit: bytes, description: The L1 sectors that the stores touched.}
      sim_l2_read_bytes: {unit: bytes, description: Bytes read from the model's L2.}
      sim_l2_write_bytes: {unit: bytes, description: Bytes written to the model's L2.}
      sim_waves: {unit: count, description: Waves in the groups of the launch.}
      sim_instructions:
        unit: count
        description: LLVM instructions, counted once for each wave. A GPU's compiler makes others.
      sim_flops: {unit: count, description: "Floating-point additions, products and quotients."}
      sim_l1_requests: {unit: count, description: Sectors looked up in the model's L1 caches.}
      sim_l1_misses: {unit: count, description: Sectors that the model's L1 caches lacked.}
      sim_l2_requests: {unit: count, description: Requests from the model's L1 caches to its L2.}
      sim_l2_misses: {unit: count, description: Requests that missed in the model's L2.}
      sim_dram_read_bytes: {unit: bytes, description: Bytes that the model's L2 fetched.}
      sim_dram_write_bytes: {unit: bytes, description: Bytes that the model's L2 wrote back.}
      sim_bank_conflicts: {unit: count, description: Extra turns in the model's 32 banks.}
    metrics:
      waves: sim_waves
      instructions: sim_instructions
      flops: sim_flops
      l1_requests: sim_l1_requests
      l1_hits: sim_l1_requests - sim_l1_misses
      l1_misses: sim_l1_misses
      l2_requests: sim_l2_requests
      l2_hits: sim_l2_requests - sim_l2_misses
      l2_misses: sim_l2_misses
      dram_read_bytes: sim_dram_read_bytes
      dram_write_bytes: sim_dram_write_bytes
      shared_bank_conflicts: sim_bank_conflicts
      TCC_EA_RDREQ_sum:
        formula: dram_read_bytes / dram_grain
        description: Read requests from the model's L2 to memory, all of one size.
      TCC_EA_RDREQ: TCC_EA_RDREQ_sum
      TCC_EA0_RDREQ_sum: TCC_EA_RDREQ_sum
      TCC_EA0_RDREQ: TCC_EA_RDREQ_sum
      cycles: {unsupported: the cache model has no clock}
      occupancy: {unsupported: the cache model has no clock}
      dram_bandwidth: {unsupported: the cache model has no clock}
