# What counters mean, for `list` and `explain`. The words are ours. The facts are from the definitions
# of rocprofiler-sdk, the formulas and manual of rocprofiler-compute, readings of real MI100 to MI350
# GPUs, and CUPTI's descriptions.
#
# The files of meanings/ have an entry for each family of names. Its key is patterns parted by blanks,
# and the first that matches holds. A name that only sums or renames another takes that one's entry.
#   is    what is counted, and in which unit
#   per   what to divide it by
#   high  what a high value points to
#   trap  its own; those that many names share are below
# In them %1 is what the first star took, $1 the same put through `words`, and $B the name's first word.
words:
  F16: half-precision
  F32: single-precision
  F64: double-precision
  FP16: half-precision
  FP32: single-precision
  FP64: double-precision
  BF16: bfloat16
  XF32: TensorFloat-32
  F8: 8-bit floating-point
  F6F4: 6-bit and 4-bit floating-point
  I8: 8-bit integer
  INT32: 32-bit integer
  INT64: 64-bit integer
  ADD: add and subtract
  MUL: multiply
  FMA: fused multiply-add
  TRANS: transcendental
  READ: read
  WRITE: write
  RD: read
  WR: write
  LOAD: load
  STORE: store
  ATOMIC: atomic
  BUFFER: buffer
  FLAT: flat
  ADDR: address
  DATA: data
  NC: non-coherent cached
  UC: uncached
  CC: coherent cached
  RW: coherent read-write
  DRAM: device memory
  Dram: device memory
  GMI: devices on Infinity Fabric (GMI)
  Gmi: devices on Infinity Fabric (GMI)
  IO: the host or other PCIe devices
  Io: the host or other PCIe devices
  R: read
  W: write
  Rd: read
  Wr: write
  Atomic: atomic
  D: scalar data
  I: instruction
  f: single-precision
  d: double-precision
  SQ: sequencer
  LERP: filtering
  OUT: formatting
  INTERNAL: the sequencer's own bookkeeping
  TEX: buffer and image
  GL2C: L2 cache
  CPC: compute command processor
  CPF: command fetcher
  CP: command processor
  Cp: command processor
  EA: link from the L2 to memory
  Ea: link from the L2 to memory
  GDS: global data share
  GL2CC: L2 cache
  SPI: wave launcher
  Spi: wave launcher
  TA: address unit
  Ta: address unit
  TC: cache hierarchy
  Tc: cache hierarchy
  UTCL2: second-level TLB
  VMEM: vector memory
  Vmem: vector memory
  SMEM: scalar memory
  Smem: scalar memory
  LDS: shared memory (LDS)
  Lds: shared memory (LDS)
  VALU: vector ALU
  Valu: vector ALU
  SALU: scalar ALU
  SCA: scalar
  Sca: scalar
  MFMA: matrix
  BRANCH: branch
  SENDMSG: message
  EXP: export
  EXP_GDS: export and global data share
  MISC: branch and message
  TEX_LOAD: buffer and image load
  TEX_STORE: buffer and image store
  WITH: that return a value
  WITHOUT: that return nothing
  VGPR: vector registers
  SGPR: scalar registers
  WAVE: wave slots
  BAR: barriers
  BULKY: the resource BULKY

traps:
  - names: [WRITE_SIZE, WriteSize, "*_WRREQ", "*_WRREQ_64B", "dram__*write*"]
    text: >-
      The L2 is write-back. This reads near zero while it holds what was written, and the write may
      be charged to a later kernel.
  - names: [FETCH_SIZE, FetchSize, "*_RDREQ", "dram__*read*"]
    text: Near zero when the L2 already holds the data, as it may after an earlier launch.
  - names: [FETCH_SIZE, WRITE_SIZE]
    text: FETCH_SIZE and WRITE_SIZE are in KiB, of 1,024 bytes.
  - names: [FETCH_SIZE, WRITE_SIZE]
    chips: ["gfx1[01]??", "gfx9[45]?"]
    text: >-
      FETCH_SIZE and WRITE_SIZE do not fit one pass together on this chip, where rocprofv3 stops
      with error 38. gputally gives them a pass each.
  - names: ["TCC_EA*_RDREQ"]
    text: A request is of 32, 64 or 128 bytes, so the count alone does not give the bytes.
  - names: [FETCH_SIZE]
    chips: ["gfx94?"]
    text: >-
      The rocprofv3 of ROCm 6.2 took reads of 128 bytes for 64 on this chip, so its files may have half of
      this.
  - names: [TCC_BUBBLE]
    chips: [gfx950]
    text: TCC_BUBBLE has stayed 0 on an MI350. TCC_EA0_RDREQ_128B counts the same requests there.
  - names: [BANDWIDTH_EA]
    chips: ["gfx9[45]?"]
    text: Until January 2026 AMD's formula subtracted the 64-byte reads where it should have added them.
  - names: ["CPC_*"]
    chips: ["gfx9[45]?", gfx1250]
    text: >-
      Each die has its own command processor, so the name alone is a sum over the dies. It also counts
      while it handles the packets that start and stop the counters.
  - names: ["SPI_CS[0-3]_*", "SPI_CSQ_P?_OCCUPANCY"]
    text: >-
      The driver chooses the pipe of each stream, so three of the four pipes may read 0. Add up all four
      for the launch.
  - names: ["SPI_CSN_*", "SPI_?WC_CS?_WR"]
    text: It sees only the pipe that a debug register chooses, which is pipe 0 unless that is changed.
  - names: ["GCEA_*", "GL1C_*", "TCP_GL1_*", "TCP_REQ_[RW]*", "CPC_GUS_*", "CPC_GCRIU_*", "CPC_MEC_*",
            "CPC_ME1_STALL_*", "CPC_TCIU_*", "SQ_WAIT_[BC]*", SQ_WAIT_IFETCH, SQ_INSTS_INTERNAL]
    chips: ["gfx115?"]
    text: >-
      AMD's definitions do not describe this counter. Ours follows its name, and its use in AMD's
      profiler.
  - names: ["TCP_*"]
    chips: [gfx1151]
    text: >-
      One of AMD's notes says that this chip takes only one TCP counter in a pass, while its libraries
      allow four. `gputally calibrate` tests them.
  - names: ["SQ_*"]
    chips: ["gfx11??", "gfx120?"]
    text: >-
      Before ROCm 10.0, on a product with compute units that are switched off, some of the others are
      read twice and some not at all. Such values are marked as estimates.
  - names: [MeanOccupancyPerActiveCU]
    chips: ["gfx9*"]
    text: >-
      AMD's formula takes SQ_BUSY_CU_CYCLES for quad-cycles. Real readings are in single cycles, so it
      may be a quarter of the truth.
  - names: ["GL2C_*", "GRBM_*", "TA_*", "SQ_INSTS*", "SQC_*"]
    chips: ["gfx11??", "gfx120?"]
    text: >-
      At the performance level `auto` this chip stops the counters of some blocks, and they read 0
      with no error. `gputally doctor` shows the level.
  - names: ["GL2C_*"]
    chips: [gfx1201]
    text: The rocprofiler-sdk of mid 2025 reads 16 of the 32 instances. Its sums are then scaled up.
  - names: ["GL2C_*"]
    chips: [gfx1150, gfx1151]
    text: ROCm before 7.12 reads 4 of the 8 instances. Its sums are then scaled up.
  - names: ["SQ_*"]
    chips: ["gfx11??"]
    text: On this chip SQ counters include the graphics work of other processes, such as a desktop.
  - names: ["SQ_*"]
    chips: ["gfx1[12]??"]
    text: >-
      On this chip SQ counters are 32 bits wide. SQ_WAVE_CYCLES can wrap in a launch of 30 ms, and
      counts of instructions in a few tenths of a second. They are then marked as suspect.
  - names: ["SQ_ACCUM_PREV*"]
    text: >-
      By name it means nothing, since rocprofiler-sdk reorders counters. Ask for
      accumulate(NAME,HIGH_RES) or NAME_ACCUM. In a counter file it is read that way.
  - names: [SQ_LEVEL_WAVES, SQ_IFETCH_LEVEL, "SQ_INST_LEVEL_???", "SQ_INST_LEVEL_????"]
    text: A level means little alone. NAME_ACCUM adds it up each clock, in a pass apart from NAME.
  - names: ["accumulate(*"]
    text: An accumulation takes two SQ slots, and cannot share a pass with the counter it adds up.
  - names: [TCC_HIT, GL2C_HIT]
    text: Writes are look-ups too, and a kernel that only streams can show a third of them as hits.
  - names: [GRBM_COUNT, GRBM_GUI_ACTIVE]
    chips: ["gfx9[45]?"]
    text: >-
      Each die has its own clock count, and the name alone is their sum. Add _max for the length
      of the launch.
  - names: ["lts__t_sector_hit_rate*"]
    text: >-
      It is by sectors from all sources, so it reads higher than l2_hit_rate for a kernel that
      streams its output.
  - names: ["smsp__sass_*", "sm__sass_*"]
    text: These are counted by patching the kernel and running it again, so the launch is replayed.

# Like metrics that no portable metric joins.
counterparts:
  FETCH_SIZE: dram__bytes_read.sum
  WRITE_SIZE: dram__bytes_write.sum
  L2CacheHit: lts__t_sector_hit_rate.pct
  GPUBusy: gpc__cycles_active.avg.pct_of_peak_sustained_elapsed
  VALUBusy: sm__inst_executed_pipe_alu.avg.pct_of_peak_sustained_elapsed
  VALUUtilization: smsp__thread_inst_executed_per_inst_executed.pct
  MfmaUtil: sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed
  MemUnitBusy: l1tex__throughput.avg.pct_of_peak_sustained_elapsed
  OccupancyPercent: sm__warps_active.avg.pct_of_peak_sustained_elapsed
  LDSBankConflict: l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum
  SQ_BUSY_CU_CYCLES: sm__cycles_active.sum
  SQ_ITEMS: sm__threads_launched.sum
  SQ_INSTS_BRANCH: smsp__inst_executed_op_branch.sum
  SQ_INSTS_LDS_LOAD: smsp__inst_executed_op_shared_ld.sum
  SQ_INSTS_VMEM_RD: smsp__inst_executed_op_global_ld.sum
  SQ_INSTS_VMEM_WR: smsp__inst_executed_op_global_st.sum
  SQ_INSTS_MFMA: sm__inst_executed_pipe_tensor.sum
  SPI_CSN_NUM_THREADGROUPS: sm__ctas_launched.sum
  TCC_REQ: lts__t_requests.sum
  TCC_READ: lts__t_requests_op_read.sum
  TCC_WRITE: lts__t_requests_op_write.sum
  TCC_ATOMIC: lts__t_requests_op_atom.sum
