# Other ways to the portable metrics, for the counters that files of Nsight Compute and nvprof hold.
# The chip `nv` is one of NVIDIA's that the file does not name, or that is older than Volta.
vendor: nvidia
sections:
  - chips: [nv]
    metrics:
      waves: sm__warps_launched.sum
      instructions: smsp__inst_executed.sum
      cycles: gpc__cycles_elapsed.max
      occupancy: sm__warps_active.avg.pct_of_peak_sustained_active
      l1_requests: l1tex__t_sectors.sum
      l1_hits: l1tex__t_sectors_lookup_hit.sum
      l1_misses: l1tex__t_sectors_lookup_miss.sum
      l2_requests: lts__t_requests_srcunit_tex.sum
      l2_hits: lts__t_requests_srcunit_tex_lookup_hit.sum
      l2_misses: lts__t_requests_srcunit_tex_lookup_miss.sum
      dram_read_bytes: dram__bytes_read.sum
      dram_write_bytes: dram__bytes_write.sum
      shared_bank_conflicts: l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum
      flops: flop_count_sp + flop_count_dp + flop_count_hp

  - chips: [nv, "gv1*", "tu1*", "ga1*", "ad1*", "gh1*", "gb[12]*"]
    metrics:
      waves: {otherwise: [smsp__warps_launched.sum, warps_launched]}
      instructions: {otherwise: [sm__inst_executed.sum, inst_executed]}
      cycles: {otherwise: [sm__cycles_elapsed.max]}
      occupancy:
        otherwise: [sm__warps_active.avg.pct_of_peak_sustained_active, 100 * achieved_occupancy]
      l1_hit_rate: {otherwise: [l1tex__t_sector_hit_rate.pct, tex_cache_hit_rate]}
      l2_hit_rate:
        otherwise:
          - formula: lts__t_sector_hit_rate.pct
            estimated: it is by sectors from all sources, not by requests from the L1 caches
          - l2_tex_hit_rate
      dram_read_bytes:
        otherwise: [dram__bytes_read.sum, dram__bytes_op_read.sum, 32 * dram__sectors_read.sum,
                    32 * dram__sectors_op_read.sum, 32 * dram_read_transactions]
      dram_write_bytes:
        otherwise: [dram__bytes_write.sum, dram__bytes_op_write.sum, 32 * dram__sectors_write.sum,
                    32 * dram__sectors_op_write.sum, 32 * dram_write_transactions]
      dram_bandwidth:
        otherwise: [dram__bytes.sum * 1e9 / time_ns, dram__bytes.sum.per_second,
                    dram_read_throughput + dram_write_throughput]
      shared_bank_conflicts:
        otherwise:
          - >-
            l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum
            + l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum
          - shared_ld_bank_conflict + shared_st_bank_conflict
