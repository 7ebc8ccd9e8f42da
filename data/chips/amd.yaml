# AMD's chips: their blocks, the constants in their formulas, and the portable metrics. Of the
# sections that match a chip, the later one wins. docs/metrics.md describes the keys.
vendor: amd
sections:
  - chips: ["gfx*"]
    table: amd/counters.tsv
    # How many events of a block one pass can hold.
    blocks:
      SQ: {slots: 8}
      TA: {slots: 2}
      TD: {slots: 2}
      TCP: {slots: 4}
      TCC: {slots: 4}
      TCA: {slots: 4}
      GL1A: {slots: 4}
      GL1C: {slots: 4}
      GL2A: {slots: 4}
      GL2C: {slots: 4}
      SPI: {slots: 6}
      GRBM: {slots: 2}
      CPC: {slots: 2}
      CPF: {slots: 2}
      SQG: {slots: 8}
      GCEA: {slots: 2}
    # Properties of the device, under the names that the kernel's KFD topology gives them.
    constants:
      simd_count: {description: SIMDs in the device.}
      simd_per_cu: {description: SIMDs in a compute unit.}
      wave_front_size: {description: Threads in a wave.}
      array_count: {description: Shader arrays in the device.}
      simd_arrays_per_engine: {description: Shader arrays in a shader engine.}
      cu_per_simd_array: {description: Compute units in a shader array.}
      max_waves_per_simd: {description: Waves that a SIMD can hold.}
      lds_size_in_kb: {description: KiB of shared memory in a compute unit.}
      gds_size_in_kb: {description: KiB of global data share.}
      num_gws: {description: Global wave-sync resources.}
      num_xcc: {description: Compute dies (XCCs) in the device.}
      max_slots_scratch_cu: {description: Waves of a compute unit that can use scratch memory.}
      gfx_target_version: {description: "The chip's number, such as 90402 for gfx942."}
      max_engine_clk_fcompute: {description: "The highest shader clock, in MHz."}
      max_engine_clk_ccompute: {description: "The highest clock of the host's processor, in MHz."}
    # Old counter files ask for these, and rocprofiler-sdk has them on no chip.
    retired: [TA_SH_FIFO_BUSY, TA_SH_FIFO_CMD_BUSY, TA_SH_FIFO_ADDR_BUSY, TA_SH_FIFO_DATA_BUSY,
              TA_SH_FIFO_DATA_SFIFO_BUSY, TA_SH_FIFO_DATA_TFIFO_BUSY, TA_SQ_TA_CMD_CYCLES,
              TA_SP_TA_ADDR_CYCLES, TA_SP_TA_DATA_CYCLES, TA_SH_FIFO_ADDR_STARVED_WHILE_BUSY_CYCLES,
              TA_SH_FIFO_CMD_STARVED_WHILE_BUSY_CYCLES, TA_SH_FIFO_DATA_STARVED_WHILE_BUSY_CYCLES,
              TA_TA_SH_FIFO_STARVED, TA_BUFFER_COALESCABLE_WAVEFRONTS, TCC_MC_RDREQ, TCC_MC_WRREQ,
              TCC_MC_WRREQ_STALL, CPC_ME1_STALL_WAIT_ON_RCIU_READ]
    metrics:
      waves: {formula: SQ_WAVES_sum, otherwise: [Wavefronts]}
      instructions: SQ_INSTS_sum
      cycles:
        formula: GRBM_GUI_ACTIVE_max
        note: The clocks in which the GPU was active, which include starting and ending the launch.
      l2_requests:
        formula: l2_hits + l2_misses
        note: Reads, writes and atomics from all clients, instruction fetches among them.
      l2_hits: {formula: TCC_HIT_sum, otherwise: [GL2C_HIT_sum]}
      l2_misses: {formula: TCC_MISS_sum, otherwise: [GL2C_MISS_sum]}
      l2_hit_rate: {otherwise: [L2CacheHit]}
      dram_read_bytes: {formula: 1024 * FETCH_SIZE, otherwise: [1024 * FetchSize]}
      dram_write_bytes: {formula: 1024 * WRITE_SIZE, otherwise: [1024 * WriteSize]}
      shared_bank_conflicts:
        formula: SQ_LDS_BANK_CONFLICT_sum
        otherwise: [SQC_LDS_BANK_CONFLICT_sum]
        note: >-
          The cycles that conflicts cost. AMD's LDSBankConflict is a percentage made from this.
      occupancy: {unsupported: AMD defines no count of wave cycles for this chip}
      flops: {unsupported: this chip does not count instructions by their type}

  # Vega and CDNA
  - chips: [gfx, "gfx9*"]
    metrics:
      l1_requests:
        formula: TCP_TOTAL_CACHE_ACCESSES_sum
        without: AMD defines no hit or miss counters for the vector L1 of this chip
        note: Tag look-ups in the vector L1 (TCP), loads and stores alike.
      l1_misses:
        formula: >-
          TCP_TCC_READ_REQ_sum + TCP_TCC_WRITE_REQ_sum + TCP_TCC_ATOMIC_WITHOUT_RET_REQ_sum
        without: AMD defines no hit or miss counters for the vector L1 of this chip
        note: >-
          Requests that the L1 passed on to the L2. It is write-through, so stores are among them.
      l1_hits: l1_requests - l1_misses
      l1_hit_rate:
        note: >-
          A look-up that joins a miss already under way counts as a hit, so a plain copy reads 50%
          or more. rocprofiler-compute also counts atomics that return a value as misses; here
          they count as hits, since a fifth TCP counter would not fit the pass.

  - chips: [gfx900, gfx906]
    blocks:
      SQ: {instances: SHADER_ENGINE=4}
      TA: {instances: SHADER_ENGINE=4 INSTANCE=16}
      TCP: {instances: SHADER_ENGINE=4 INSTANCE=16}
      TCC: {instances: INSTANCE=16}
    metrics:
      instructions: {unsupported: AMD defines no count of all instructions for this chip}

  - chips: [gfx908, gfx90a]
    blocks:
      SQ: {instances: SHADER_ENGINE=8}
      SPI: {instances: SHADER_ENGINE=8}
      TA: {instances: SHADER_ENGINE=8 INSTANCE=16}
      TD: {instances: SHADER_ENGINE=8 INSTANCE=16}
      TCP: {instances: SHADER_ENGINE=8 INSTANCE=16}
      TCC: {instances: INSTANCE=32}
      TCA: {instances: INSTANCE=32}

  - chips: [gfx90a]
    blocks:
      TA: {instances: SHADER_ENGINE=8 INSTANCE=14}
      TD: {instances: SHADER_ENGINE=8 INSTANCE=14}
      TCP: {instances: SHADER_ENGINE=8 INSTANCE=14}

  - chips: [gfx908, gfx90a, "gfx9[45]?"]
    # The tools have named the L2's link to memory both ways.
    spellings: {TCC_EA_: TCC_EA0_, TCC_EA0_: TCC_EA_}
    metrics:
      occupancy:
        formula: 100 * 4 * SQ_WAVE_CYCLES_sum / (32 * SQ_BUSY_CU_CYCLES_sum)
        note: >-
          Over the time in which a compute unit had a wave. AMD's OccupancyPercent is over the
          whole launch and all compute units, and so reads lower.

  - chips: [gfx908, gfx90a, "gfx9[45]?"]
    counters:
      SQ_ACCUM_PREV_HIRES:
        suspect: it adds up whichever counter the SDK put before it; ask for NAME_ACCUM

  - chips: [gfx908, gfx90a, "gfx9[45]?", gfx1010, "gfx103[012]", "gfx110[0-3]", "gfx115[0-3]",
            "gfx120[01]"]
    counters:
      SQ_ACCUM_PREV:
        suspect: it adds up whichever counter the SDK put before it; ask for NAME_ACCUM

  - chips: [gfx908]
    metrics:
      occupancy: 100 * 4 * SQ_WAVE_CYCLES_sum / (40 * SQ_BUSY_CU_CYCLES_sum)

  - chips: [gfx90a, "gfx9[45]?"]
    metrics:
      flops_fp16:
        description: Half-precision operations outside the matrix cores.
        formula: >-
          64 * (SQ_INSTS_VALU_ADD_F16_sum + SQ_INSTS_VALU_MUL_F16_sum
          + SQ_INSTS_VALU_TRANS_F16_sum + 2 * SQ_INSTS_VALU_FMA_F16_sum)
      flops_fp32:
        description: Single-precision operations outside the matrix cores.
        formula: >-
          64 * (SQ_INSTS_VALU_ADD_F32_sum + SQ_INSTS_VALU_MUL_F32_sum
          + SQ_INSTS_VALU_TRANS_F32_sum + 2 * SQ_INSTS_VALU_FMA_F32_sum)
      flops_fp64:
        description: Double-precision operations outside the matrix cores.
        formula: >-
          64 * (SQ_INSTS_VALU_ADD_F64_sum + SQ_INSTS_VALU_MUL_F64_sum
          + SQ_INSTS_VALU_TRANS_F64_sum + 2 * SQ_INSTS_VALU_FMA_F64_sum)
      flops_tensor:
        description: Floating-point operations on the matrix cores.
        formula: reduce(MfmaFlops,sum)
      flops:
        formula: flops_fp16 + flops_fp32 + flops_fp64 + flops_tensor
        note: >-
          An instruction counts for all 64 lanes, even when some are masked off. Its counters
          need several passes; flops_fp32, flops_fp64 and the like fit one each.

  - chips: ["gfx9[45]?", gfx1250]
    blocks:
      GRBM: {instances: XCC=8}
      CPC: {instances: XCC=8}
      CPF: {instances: XCC=8}
    metrics:
      # Other profilers' files hold these only as a sum over the dies, which run side by side.
      GRBM_GUI_ACTIVE_max:
        formula: reduce(GRBM_GUI_ACTIVE,max)
        unit: cycles
        otherwise:
          - formula: GRBM_GUI_ACTIVE_sum / num_xcc
            estimated: the run holds the sum of the dies' clocks, so their mean stands for the longest
      GRBM_COUNT_max:
        formula: reduce(GRBM_COUNT,max)
        unit: cycles
        otherwise:
          - formula: GRBM_COUNT_sum / num_xcc
            estimated: the run holds the sum of the dies' clocks, so their mean stands for the longest

  - chips: ["gfx9[45]?"]
    blocks:
      SQ: {instances: XCC=8 SHADER_ENGINE=4}
      SPI: {instances: XCC=8 SHADER_ENGINE=4}
      TA: {instances: XCC=8 SHADER_ENGINE=4 INSTANCE=11}
      TD: {instances: XCC=8 SHADER_ENGINE=4 INSTANCE=11}
      TCP: {instances: XCC=8 SHADER_ENGINE=4 INSTANCE=11}
      TCC: {instances: XCC=8 INSTANCE=16}
      TCA: {instances: XCC=8 INSTANCE=32}
    metrics:
      # rocprof has these on this chip too, and users' counter files ask for them.
      L2CacheHit: {formula: 100 * TCC_HIT_sum / (TCC_HIT_sum + TCC_MISS_sum), unit: percent}
      GPUBusy: {formula: GPU_UTIL, unit: percent}
      MemUnitBusy: {formula: 100 * TA_BUSY_max / GRBM_GUI_ACTIVE_max, unit: percent}
      Wavefronts: SQ_WAVES_sum
      VALUInsts: SQ_INSTS_VALU_sum / SQ_WAVES_sum
      SALUInsts: SQ_INSTS_SALU_sum / SQ_WAVES_sum
      SFetchInsts: SQ_INSTS_SMEM_sum / SQ_WAVES_sum
      flops_tensor:
        formula: reduce(MfmaFlops,sum) + 512 * SQ_INSTS_VALU_MFMA_MOPS_F8_sum
        otherwise:
          - formula: reduce(MfmaFlops,sum)
            estimated: the run did not count matrix operations on values of 8 bits
        note: AMD defines no counter for matrix operations on XF32 on this chip, so they are left out.
      dram_read_bytes:
        note: >-
          Counted where requests leave the L2, so what the Infinity Cache serves is included. Near
          zero when the L2 already holds the data, as it may after an earlier launch.

  - chips: [gfx950]
    blocks:
      TA: {instances: XCC=8 SHADER_ENGINE=4 INSTANCE=9}
      TD: {instances: XCC=8 SHADER_ENGINE=4 INSTANCE=9}
      TCP: {instances: XCC=8 SHADER_ENGINE=4 INSTANCE=9}
    metrics:
      flops_tensor:
        formula: >-
          reduce(MfmaFlops,sum) + 512 * (SQ_INSTS_VALU_MFMA_MOPS_F8_sum
          + SQ_INSTS_VALU_MFMA_MOPS_XF32_sum
          + SQ_INSTS_VALU_MFMA_MOPS_F6F4_sum)
        otherwise:
          - formula: >-
              reduce(MfmaFlops,sum) + 512 * (SQ_INSTS_VALU_MFMA_MOPS_F8_sum
              + SQ_INSTS_VALU_MFMA_MOPS_F6F4_sum)
            estimated: the run did not count matrix operations on XF32
          - formula: reduce(MfmaFlops,sum)
            estimated: the run did not count matrix operations on XF32 or on 8 bits and fewer
        note: Integer matrix operations are left out.
      FETCH_SIZE:
        otherwise: [dram_read_bytes / 1024]
        note: >-
          Until January 2026 AMD's formula took TCC_BUBBLE for the number of 128-byte reads. That
          counter stays 0 on this chip, so AMD's tools of that time show half of this.
      BANDWIDTH_EA:
        otherwise: [(dram_write_bytes + dram_read_bytes) / GRBM_GUI_ACTIVE_max]
      dram_read_bytes:
        formula: >-
          32 * TCC_EA0_RDREQ_32B_sum + 64 * TCC_EA0_RDREQ_64B_sum + 128 * TCC_EA0_RDREQ_128B_sum
        otherwise:
          - 32 * TCC_EA0_RDREQ_DRAM_32B_sum
          - formula: >-
              32 * TCC_EA0_RDREQ_32B_sum + 128 * (TCC_EA0_RDREQ_sum - TCC_EA0_RDREQ_32B_sum)
            estimated: >-
              the run did not count 64-byte and 128-byte reads apart, so all are taken as whole
              lines of 128 bytes
          - formula: 128 * TCC_EA0_RDREQ_sum
            estimated: the run did not count reads by size, so all are taken as whole lines of 128 bytes
          - formula: 1024 * FETCH_SIZE
            suspect: the run has only FETCH_SIZE, which AMD's older formula halves on this chip
        note: >-
          By the size of each request that leaves the L2, so what the Infinity Cache serves is
          included. Near zero when the L2 already holds the data.

  # RDNA
  - chips: ["gfx1???"]
    metrics:
      instructions: SQ_WAVE32_INSTS_sum + SQ_WAVE64_INSTS_sum
      occupancy:
        formula: >-
          100 * SQ_WAVE_CYCLES_sum / (GRBM_GUI_ACTIVE_max * simd_count * max_waves_per_simd)
        otherwise: [OccupancyPercent]
        note: >-
          Over the whole launch and all compute units, since no counter tells when each was busy.
      l1_requests:
        formula: TCP_REQ_sum
        without: >-
          the cache nearest the shader is the L0 (TCP), for which ROCm has no counters on this chip.
          Mesa's RADV has its hit rate, for Vulkan and for OpenCL through clvk (RDNA2, and from Mesa
          26.2 RDNA3): see `explain l1_hit_rate --arch radv-rdna3`. --backend sim models its counts
        note: >-
          On RDNA the cache nearest the shader is the one that AMD calls L0 (TCP). Its "L1" is the
          GL1, a level further out.
      l1_misses:
        formula: TCP_REQ_MISS_sum
        without: >-
          the cache nearest the shader is the L0 (TCP), for which ROCm has no counters on this chip.
          Mesa's RADV has its hit rate, for Vulkan and for OpenCL through clvk (RDNA2, and from Mesa
          26.2 RDNA3): see `explain l1_hit_rate --arch radv-rdna3`. --backend sim models its counts
      l1_hits: l1_requests - l1_misses
      l2_hits: GL2C_HIT_sum
      l2_misses: GL2C_MISS_sum
      shared_bank_conflicts: SQC_LDS_BANK_CONFLICT_sum
      dram_read_bytes:
        note: >-
          Counted where requests leave the L2, so what the Infinity Cache serves is included. Near
          zero when the L2 already holds the data, as it may after an earlier launch.

  - chips: [gfx1010, "gfx103[012]"]
    blocks:
      SQ: {instances: SHADER_ENGINE=4}
      TA: {instances: SHADER_ENGINE=4 INSTANCE=16}
      GL2C: {instances: INSTANCE=32}

  - chips: ["gfx110[0-3]"]
    blocks:
      SQ: {instances: SHADER_ENGINE=6 SHADER_ARRAY=2 WGP=4}
      TA: {instances: SHADER_ENGINE=6 INSTANCE=16}
      GL2C: {instances: INSTANCE=32}

  - chips: ["gfx115[0-3]"]
    blocks:
      SQ: {instances: SHADER_ENGINE=2 SHADER_ARRAY=2 WGP=5}
      SQG: {instances: SHADER_ENGINE=2}
      SPI: {instances: SHADER_ENGINE=2}
      TA: {instances: SHADER_ENGINE=2 INSTANCE=16}
      TD: {instances: SHADER_ENGINE=2 SHADER_ARRAY=2 WGP=5 INSTANCE=2}
      TCP: {instances: SHADER_ENGINE=2 SHADER_ARRAY=2 WGP=5 INSTANCE=2}
      GL1C: {instances: SHADER_ENGINE=2 SHADER_ARRAY=2 INSTANCE=4}
      GL2C: {instances: INSTANCE=8}
      GCEA: {instances: INSTANCE=16}

  - chips: [gfx1103, "gfx115[0-3]"]
    metrics:
      dram_read_bytes:
        note: >-
          This GPU shares the host's memory. Counted where requests leave the L2, and near zero when
          that already holds the data.

  - chips: [gfx1150, gfx1151]
    blocks:
      GL2C:
        read_in_part: >-
          ROCm before 7.12 reads 4 of this chip's 8 L2 channels, so counts are scaled up from those

  - chips: ["gfx12??"]
    metrics:
      FETCH_SIZE:
        otherwise: [dram_read_bytes / 1024]
        note: >-
          Until July 2026 AMD's formula left out requests of 256 bytes, and has read 0 on an RX 9070
          XT for that reason. Where ROCm has no counter for them, all requests of no other size are
          taken as such.
      dram_read_bytes:
        formula: >-
          32 * GL2C_EA_RDREQ_32B_sum + 64 * GL2C_EA_RDREQ_64B_sum + 128 * GL2C_EA_RDREQ_128B_sum
          + 256 * GL2C_EA_RDREQ_256B_sum
        otherwise:
          - >-
            256 * GL2C_EA_RDREQ_sum - 224 * GL2C_EA_RDREQ_32B_sum - 192 * GL2C_EA_RDREQ_64B_sum
            - 128 * GL2C_EA_RDREQ_128B_sum
          - formula: >-
              32 * GL2C_EA_RDREQ_32B_sum + 64 * GL2C_EA_RDREQ_64B_sum + 128 * GL2C_EA_RDREQ_128B_sum
            suspect: the run did not count this chip's reads of 256 bytes, which may be all of them
          - 1024 * FETCH_SIZE
        note: >-
          Where ROCm has no counter for reads of 256 bytes, all requests of no other size are taken
          as such. What the Infinity Cache serves is included.
      dram_write_bytes:
        without: AMD defines no WRITE_SIZE for this chip, and its counters do not give a write's size

  - chips: ["gfx120[01]"]
    blocks:
      SQ: {instances: SHADER_ENGINE=4 SHADER_ARRAY=2 WGP=4}
      TA: {instances: SHADER_ENGINE=4 SHADER_ARRAY=2 INSTANCE=8}
      TCP: {instances: SHADER_ENGINE=4 SHADER_ARRAY=2 INSTANCE=8}
      GL2C: {instances: INSTANCE=16}

  - chips: [gfx1201]
    blocks:
      GL2C:
        instances: INSTANCE=32
        read_in_part: >-
          this ROCm read 16 of the chip's 32 L2 channels, so counts are scaled up from those

  # The numbers of dies, engines and arrays are those of AMD's emulator of this chip.
  - chips: [gfx1250]
    blocks:
      SQ: {instances: XCC=8 SHADER_ENGINE=4 SHADER_ARRAY=2 WGP=4}
      SQG: {instances: XCC=8 SHADER_ENGINE=4}
      SPI: {instances: XCC=8 SHADER_ENGINE=4}
      TCP: {slots: 8, instances: XCC=8 SHADER_ENGINE=4 SHADER_ARRAY=2 WGP=4 INSTANCE=2}
      GL1A: {instances: XCC=8 SHADER_ENGINE=4}
      GL1C: {instances: XCC=8 SHADER_ENGINE=4 INSTANCE=12}
      GL2A: {instances: AID=2 INSTANCE=24}
      GL2C: {instances: AID=2 INSTANCE=96}
      CHA: {slots: 4, instances: XCC=8}
      CHC: {slots: 4, instances: XCC=8 INSTANCE=2}
      GLARBC: {slots: 4, instances: XCC=8 INSTANCE=24}
      GRBMA: {slots: 2, instances: AID=2}
      GRBMH: {slots: 2, instances: XCC=8 SHADER_ENGINE=4}
    metrics:
      instructions: SQ_INSTS_ALL_sum
      l1_requests:
        formula: TX_VMW_REQ_sum
        note: Look-ups of cache lines in the vector cache nearest the shader, loads and stores alike.
      l1_misses: TX_VMW_REQ_MISS_sum
      shared_bank_conflicts: {unsupported: AMD defines no count of bank conflicts for this chip}
      flops: {unsupported: this chip counts only matrix operations by their type; see flops_tensor}
      flops_tensor:
        description: Floating-point operations on the matrix cores.
        formula: >-
          128 * SQ_VALU_WMMA_FLOP_FP32_sum
          + 2048 * (SQ_VALU_WMMA_FLOP_FP16_sum + SQ_VALU_WMMA_FLOP_BF16_sum)
          + 4096 * SQ_VALU_WMMA_FLOP_FP8_sum
          + 8192 * (SQ_VALU_WMMA_FLOP_FP6_sum + SQ_VALU_WMMA_FLOP_FP4_sum)
        note: >-
          A sparse instruction counts as the dense one that it stands for. SQ_VALU_WMMA_FLOP_F6F4 is
          left out, since by AMD's descriptions the counters for FP6 and FP4 cover its instructions.
