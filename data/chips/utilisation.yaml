# The formulas of the `bottlenecks` group: how busy each part of a chip was. Of the sections that
# match a chip, the later one wins.
sections:
  - chips: ["gv1*", "tu1*", "ga1*", "ad1*", "gh1*", "gb[12]*", "gr1*"]
    metrics:
      issue_busy: sm__inst_executed.avg.pct_of_peak_sustained_elapsed
      matrix_busy: sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed
      fp64_busy: sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_elapsed
      l1_busy: l1tex__data_pipe_lsu_wavefronts.avg.pct_of_peak_sustained_elapsed
      l2_busy:
        formula: lts__lts2xbar_cycles_active.avg.pct_of_peak_sustained_elapsed
        otherwise:
          - formula: lts__t_sectors.avg.pct_of_peak_sustained_elapsed
            estimated: the run counted the L2's sectors, which read lower than its port when that is full
      l2_lookup_busy: lts__t_tag_requests.avg.pct_of_peak_sustained_elapsed
      l2_read_bytes: l1tex__m_xbar2l1tex_read_bytes.sum
      l2_write_bytes: l1tex__m_l1tex2xbar_write_bytes.sum
      bytes_per_load: >-
        32 * l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum
        / l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum
      bytes_per_store: >-
        32 * l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum
        / l1tex__t_requests_pipe_lsu_mem_global_op_st.sum
      spill_share: >-
        100 * (l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum
        + l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum) / l1tex__t_sectors.sum

  - chips: [gfx908, gfx90a, "gfx9[45]?"]
    metrics:
      issue_busy:
        formula: 100 * SQ_ACTIVE_INST_VALU_sum / (CU_NUM * GRBM_GUI_ACTIVE_max)
        note: Of the vector units, as AMD's VALUBusy.
      l1_busy: 100 * TA_TA_BUSY_sum / (CU_NUM * GRBM_GUI_ACTIVE_max)
      l2_lookup_busy:
        formula: 100 * (TCC_HIT_sum + TCC_MISS_sum) / TCC_CYCLE_sum
        otherwise:
          - formula: 100 * (TCC_HIT_sum + TCC_MISS_sum) / (32 * GRBM_GUI_ACTIVE_sum)
            estimated: the run did not count the L2's cycles, so the GPU's stand for them
      fp64_busy: {unsupported: "the vector units do this work, so issue_busy includes it"}

  # Each die has 16 channels.
  - chips: ["gfx9[45]?"]
    metrics:
      l2_lookup_busy:
        otherwise:
          - formula: 100 * (TCC_HIT_sum + TCC_MISS_sum) / (16 * GRBM_GUI_ACTIVE_sum)
            estimated: the run did not count the L2's cycles, so the GPU's stand for them

  - chips: [gfx90a, "gfx9[45]?"]
    metrics:
      matrix_busy: 100 * SQ_VALU_MFMA_BUSY_CYCLES_sum / (simd_count * GRBM_GUI_ACTIVE_max)

  - chips: [sim]
    metrics:
      bytes_per_load: sim_load_bytes / sim_loads
      bytes_per_store: sim_store_bytes / sim_stores
      l2_read_bytes: sim_l2_read_bytes
      l2_write_bytes: sim_l2_write_bytes
