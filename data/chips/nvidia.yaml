# The portable metrics on NVIDIA's chips, in terms of CUPTI's metrics. The names of those come from
# CUPTI's host API. Of the sections that match a chip, the later one wins.
vendor: nvidia
sections:
  - chips: ["gv1*", "tu1*", "ga1*", "ad1*", "gh1*", "gb[12]*", "gr1*"]
    metrics:
      waves: sm__warps_launched.sum
      instructions: smsp__inst_executed.sum
      cycles: gpc__cycles_elapsed.max
      occupancy: 100 * sm__warps_active.sum / sm__warps_active.sum.peak_sustained_active
      l1_requests:
        formula: l1tex__t_sectors.sum
        note: Counted in sectors of 32 bytes, loads and stores alike.
      l1_hits: l1tex__t_sectors_lookup_hit.sum
      l1_misses: l1tex__t_sectors_lookup_miss.sum
      l2_requests:
        formula: lts__t_requests_srcunit_tex.sum
        note: >-
          Requests of up to 128 bytes that come from the L1 caches. Traffic between the halves of
          the L2, instruction fetches and copies are left out.
      l2_hits: lts__t_requests_srcunit_tex_lookup_hit.sum
      l2_misses: lts__t_requests_srcunit_tex_lookup_miss.sum
      l2_hit_rate:
        note: >-
          By requests from the L1 caches, which fits one pass. Nsight Compute shows
          lts__t_sector_hit_rate.pct, which is by sectors from all sources, takes two passes, and
          reads higher for a kernel that streams its output.
      dram_read_bytes: dram__bytes_read.sum
      dram_write_bytes: dram__bytes_write.sum
      shared_bank_conflicts: l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum
      flops_fp16:
        unit: count
        description: Half-precision operations outside the tensor cores, two lanes to an instruction.
        formula: >-
          2 * (smsp__sass_thread_inst_executed_op_hadd_pred_on.sum
          + smsp__sass_thread_inst_executed_op_hmul_pred_on.sum
          + 2 * smsp__sass_thread_inst_executed_op_hfma_pred_on.sum)
      flops_fp32:
        unit: count
        description: Single-precision operations outside the tensor cores.
        formula: >-
          smsp__sass_thread_inst_executed_op_fadd_pred_on.sum
          + smsp__sass_thread_inst_executed_op_fmul_pred_on.sum
          + 2 * smsp__sass_thread_inst_executed_op_ffma_pred_on.sum
      flops_fp64:
        unit: count
        description: Double-precision operations outside the tensor cores.
        formula: >-
          smsp__sass_thread_inst_executed_op_dadd_pred_on.sum
          + smsp__sass_thread_inst_executed_op_dmul_pred_on.sum
          + 2 * smsp__sass_thread_inst_executed_op_dfma_pred_on.sum
      flops_tensor:
        unit: count
        description: Floating-point operations on the tensor cores.
        formula: >-
          sm__ops_path_tensor_src_fp16_dst_fp16.sum + sm__ops_path_tensor_src_fp16_dst_fp32.sum
          + sm__ops_path_tensor_src_bf16_dst_fp32.sum + sm__ops_path_tensor_src_tf32_dst_fp32.sum
          + sm__ops_path_tensor_src_fp64.sum
      flops:
        formula: flops_fp16 + flops_fp32 + flops_fp64 + flops_tensor
        note: >-
          CUPTI counts those outside the tensor cores by patching the kernel, and the rest in other
          passes, so it takes a few launches of each kernel, or --passes replay. The compiler also
          uses half-precision instructions to load constants, and those are counted.

  - chips: ["gv1*"]
    metrics:
      flops_tensor: {unsupported: gputally has no formula for Volta's tensor cores}

  - chips: ["tu1*"]
    metrics:
      flops_tensor: >-
        sm__ops_path_tensor_src_fp16_dst_fp16.sum
        + sm__ops_path_tensor_src_fp16_bf16_tf32_dst_fp32.sum

  - chips: [tu116, tu117]
    metrics:
      flops: flops_fp16 + flops_fp32 + flops_fp64
      flops_tensor: {unsupported: this chip has no tensor cores}

  - chips: ["ad1*"]
    metrics:
      flops_tensor: >-
        sm__ops_path_tensor_src_fp16_dst_fp16.sum + sm__ops_path_tensor_src_fp16_dst_fp32.sum
        + sm__ops_path_tensor_src_bf16_dst_fp32.sum + sm__ops_path_tensor_src_tf32_dst_fp32.sum
        + sm__ops_path_tensor_src_fp64.sum + sm__ops_path_tensor_src_fp8.sum

  - chips: ["gh1*"]
    metrics:
      flops_tensor:
        # Each of these fits a pass. Their sum for fp16 does not, and would need a replay.
        formula: >-
          sm__ops_path_tensor_op_hgmma_src_fp16.sum + sm__ops_path_tensor_src_bf16_dst_fp32.sum
          + sm__ops_path_tensor_src_tf32_dst_fp32.sum + sm__ops_path_tensor_src_fp8.sum
          + sm__ops_path_tensor_op_hmma_src_fp16_dst_fp16.sum
          + sm__ops_path_tensor_op_hmma_src_fp16_dst_fp32.sum + sm__ops_path_tensor_src_fp64.sum
        otherwise:
          - >-
            sm__ops_path_tensor_src_fp16.sum
            + sm__ops_path_tensor_src_bf16_dst_fp32.sum + sm__ops_path_tensor_src_tf32_dst_fp32.sum
            + sm__ops_path_tensor_src_fp64.sum + sm__ops_path_tensor_src_fp8.sum

  - chips: ["gb1*"]
    metrics:
      flops_fp32: >-
        smsp__sass_thread_inst_executed_op_fadd_pred_on.sum
        + smsp__sass_thread_inst_executed_op_fmul_pred_on.sum
        + 2 * smsp__sass_thread_inst_executed_op_ffma_pred_on.sum
        + 2 * smsp__sass_thread_inst_executed_op_fadd2_pred_on.sum
        + 2 * smsp__sass_thread_inst_executed_op_fmul2_pred_on.sum
        + 4 * smsp__sass_thread_inst_executed_op_ffma2_pred_on.sum
      flops_tensor: >-
        sm__ops_path_tensor_src_fp16_dst_fp16.sum + sm__ops_path_tensor_src_fp16_dst_fp32.sum
        + sm__ops_path_tensor_src_bf16_dst_fp32.sum + sm__ops_path_tensor_src_tf32_dst_fp32.sum
        + sm__ops_path_tensor_src_fp64.sum + sm__ops_path_tensor_src_fp4_dst_fp32.sum
        + sm__ops_path_tensor_src_fp4_fp6_fp8_dst_fp16.sum
        + sm__ops_path_tensor_src_fp4_fp6_fp8_dst_fp32.sum

  - chips: [gb10b]
    metrics:
      flops_fp32: >-
        smsp__sass_thread_inst_executed_op_fadd_pred_on.sum
        + smsp__sass_thread_inst_executed_op_fmul_pred_on.sum
        + 2 * smsp__sass_thread_inst_executed_op_ffma_pred_on.sum

  - chips: ["gr1*"]
    metrics:
      flops_fp32: {unsupported: gputally has no formula for Rubin's arithmetic}
      flops_tensor: {unsupported: gputally has no formula for Rubin's tensor cores}

  - chips: ["gb2*", "gr1*"]
    metrics:
      # CUPTI 12.8 has the older names.
      dram_read_bytes: {formula: dram__bytes_op_read.sum, otherwise: [dram__bytes_read.sum]}
      dram_write_bytes: {formula: dram__bytes_op_write.sum, otherwise: [dram__bytes_write.sum]}

  - chips: [gb110, "gb2*"]
    metrics:
      flops_tensor: >-
        sm__ops_path_tensor_src_fp16_dst_fp16.sum + sm__ops_path_tensor_src_fp16_dst_fp32.sum
        + sm__ops_path_tensor_src_bf16_dst_fp32.sum + sm__ops_path_tensor_src_tf32_dst_fp32.sum
        + sm__ops_path_tensor_src_fp64.sum + sm__ops_path_tensor_src_fp4_dst_fp32.sum
        + sm__ops_path_tensor_src_fp4_fp6_dst_fp16.sum + sm__ops_path_tensor_src_fp4_fp6_dst_fp32.sum
        + sm__ops_path_tensor_src_fp8_dst_fp16.sum + sm__ops_path_tensor_src_fp8_dst_fp32.sum

  - chips: [gv11b, ga10b, gb10b, gb20b]
    metrics:
      dram_read_bytes: {unsupported: this integrated GPU has no counters in the memory controller}
      dram_write_bytes: {unsupported: this integrated GPU has no counters in the memory controller}
