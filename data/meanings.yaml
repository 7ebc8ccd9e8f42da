# What counters mean, for `list` and `explain`.
#
# descriptions: the first pattern that matches a name holds. $1 is what its first star took, put
# through `words`. A name that only sums or renames another takes that one's description.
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
  BUSY: busy
  IDLE: idle
  STALL: stalled
  ADDR: address
  DATA: data
  CMD: command
  NC: non-coherent cached
  UC: uncached
  CC: coherent cached
  RW: coherent read-write
  DRAM: device memory
  Dram: device memory
  GMI: another die or GPU
  Gmi: another die or GPU
  IO: the PCIe bus
  Io: the PCIe bus
  Rd: read
  Wr: write
  Atomic: atomic
  DCACHE: scalar data cache
  ICACHE: instruction cache
  TCIU: link to the L2
  UTCL2IU: link to the L2 translation cache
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
  TD: data return unit
  TC: cache hierarchy
  Tc: cache hierarchy
  UTCL2: L2 translation cache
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
  LDS_LOAD: shared memory load
  LDS_STORE: shared memory store
  LDS_ATOMIC: shared memory atomic
  WITH: that return a value
  WITHOUT: that return nothing
  VGPR: vector registers
  SGPR: scalar registers
  WAVE: wave slots
  BAR: barriers
  BULKY: room for a bulky group

descriptions:
  # Derived metrics
  FETCH_SIZE: KiB that the L2 read from memory.
  WRITE_SIZE: KiB that the L2 wrote to memory.
  RDATA1_SIZE: Bytes that the L2 read over its second link to memory.
  WDATA1_SIZE: Bytes that the L2 wrote over its second link to memory.
  WRITE_REQ_32B: What the L2 wrote to memory, in units of 32 bytes.
  BANDWIDTH_EA: Bytes between the L2 and memory for each active clock.
  L2CacheHit: The share of L2 look-ups that hit.
  L0CacheHit: The share of look-ups that hit in the L0.
  TCP_REQ: Look-ups in the L0.
  TCP_REQ_MISS: Look-ups that missed in the L0.
  L2CacheTagRamStallRate: The share of the L2's busy time in which its tag look-up was stalled.
  L1iCacheHitRate: The share of look-ups that hit in the instruction cache.
  sL1dCacheHitRate: The share of look-ups that hit in the scalar data cache.
  vL1dCacheTcbHitRate: The share of the vector L1's address translations that hit.
  vL1dCacheUtil: The share of its clocked time in which the vector L1 was at work.
  vL1dCacheWaveLatency: Mean cycles that a wave's request spent in the vector L1.
  vL1dBufCoalesceRate: How well the addresses of a wave coalesced, from 25% to 100%.
  vL1dDataPendRate: The share of the vector L1's working time spent waiting for data from the L2.
  vL1dDataRetStallRate: The share of the data return unit's busy time spent waiting for the L1.
  vL1dMissReqStallRate: The share of the vector L1's working time in which a miss could not be sent.
  vL1d*TagConfStallRate: The share of the vector L1's working time lost to tag conflicts of $1 requests.
  vL1dReadFromL2Latency: Mean cycles from a read leaving the vector L1 to its answer from the L2.
  vL1dWriteToL2Latency: Mean cycles from a write leaving the vector L1 to the L2's acknowledgement.
  SerializedAtomicRatio: The fraction of the vector L1's clocks lost to atomics that met on one tag.
  EaWrStarveRate: The share of the L2's busy time in which it had too many writes under way.
  EaRd*StallRate: The share of the L2's busy time in which reads from $1 waited for credits.
  EaWr*StallRate: The share of the L2's busy time in which writes to $1 waited for credits.
  Ea*Latency: Mean cycles that memory took to answer one of the L2's $1 requests.
  InstrFetchLatency: Mean cycles that an instruction fetch took.
  "*Latency": Mean cycles that a $1 instruction was in flight.
  ALUStalledByLDS: The share of the time in which a wave waited to issue to shared memory (LDS).
  LDSBankConflict: The share of the time that shared memory (LDS) lost to bank conflicts.
  LdsBankConflict: Cycles lost to shared memory bank conflicts for each useful cycle.
  LdsUtil: The share of the time in which shared memory (LDS) was at work.
  MfmaUtil: The share of the time in which the matrix cores were busy.
  MfmaFlops: Floating-point operations of 16 bits and more on the matrix cores.
  MfmaFlops*: $1 operations on the matrix cores.
  ValuIops: Integer operations of the vector ALUs, counting all 64 lanes.
  "*PipeIssueUtil": The share of the time in which $1 instructions were being issued.
  GPUBusy: The share of the counted time in which the GPU was active.
  GPU_UTIL: The share of the counted time in which the GPU was active.
  GpuUtil: The share of the counted time in which the GPU was active.
  SIMD_UTILIZATION: The fraction of the counted time in which a compute unit had a wave.
  "*_UTIL": The share of the active time in which the $1 was busy.
  "*Util": The share of the active time in which the $1 was busy.
  MemUnitBusy: The share of the time in which the busiest address unit was at work, stalls included.
  MemUnitStalled: The share of the time in which the vector L1 held up the address unit.
  WriteUnitStalled: The share of the time in which the L2's writes to memory were held up.
  VALUUtilization: The share of a wave's lanes that were active in vector instructions. Divergence lowers it.
  "*ALUBusy": The share of the time in which $1ALU instructions were executing.
  AvgNumActiveThreads: The mean number of active lanes in a vector instruction.
  AggSysCycles: Active cycles, times the number of compute units.
  OccupancyPercent: Waves in flight over the whole launch, as a share of 32 for each compute unit.
  MeanOccupancyPerCU: The mean number of waves in a compute unit.
  MeanOccupancyPerActiveCU: The mean number of waves in a compute unit while it had any.
  WaveDuration: Mean cycles from a wave's start to its end.
  WaveExec: The share of its life that a wave spent executing.
  WaveDepWait: The share of its life that a wave spent waiting for data, a barrier or the like.
  WAVE_DEP_WAIT: The share of its life that a wave spent waiting for data, a barrier or the like.
  WaveIssueWait: The share of its life in which a wave was ready and waited for its turn.
  WAVE_ISSUE_WAIT: The share of its life in which a wave was ready and waited for its turn.
  FlatLDSInsts: Flat instructions that touched only shared memory, for each wave.
  FlatVMemInsts: Flat instructions that touched device memory, for each wave.
  SFetchInsts: Scalar memory instructions for each wave.
  VFetchInsts: Vector memory reads other than flat ones, for each wave.
  VWriteInsts: Vector memory writes other than flat ones, for each wave.
  "*Insts": $1 instructions for each wave.
  TOTAL_*_OPS: Operations on $1-bit values, of the vector ALUs and matrix cores together.
  RDC_OPS_*_PER_SIMDCYCLE: Operations on $1-bit values for each SIMD and clock.
  CU_NUM: Compute units in the device.
  SE_NUM: Shader engines in the device.

  # The L2
  TCC_HIT: Look-ups that hit in the L2 cache.
  GL2C_HIT: Look-ups that hit in the L2 cache.
  TCC_MISS: Look-ups that missed in the L2 cache. An uncached read is a miss.
  GL2C_MISS: Look-ups that missed in the L2 cache. An uncached read is a miss.
  "*C_*_RDREQ": Read requests from the L2 to memory, of any size.
  "*C_*_WRREQ": Write and atomic requests from the L2 to memory, of any size.
  TCC_EA*_WRREQ_WRITE_ATOMIC_32B: Atomics from the L2 to device memory, in units of 32 bytes.
  TCC_EA*_WRREQ_*_*_32B: The L2's $2 traffic to $3, in units of 32 bytes.
  TCC_EA*_RDREQ_*_32B: What the L2 read from $2, in units of 32 bytes.
  TCC_EA*_*_UNCACHED_32B: The L2's uncached $2 traffic to memory, in units of 32 bytes.
  TCC_EA*_*REQ_*_CREDIT_STALL: Cycles in which the L2's $2 requests for $3 waited for credits.
  "*C_*_WRREQ_STALL": Cycles in which a write from the L2 to memory was held up.
  TCC_EA*_*REQ_LEVEL: The L2's $2 requests in flight to memory, added up each cycle. Over the requests it is their latency.
  TCC_EA*_WRREQ_PROBE_COMMAND: Probe commands that the L2 sent on its write path.
  TCC_EA*_WRREQ_*_DRAM: The L2's $2 requests that went to device memory.
  TCC_EA*_*REQ_DRAM: The L2's $2 requests that went to device memory.
  "*C_EA*_*REQ_*B": The L2's $3 requests to memory that were of $4 bytes.
  TCC_EA*_ATOMIC_LEVEL: The L2's atomics in flight to memory, added up each cycle.
  TCC_EA*_ATOMIC: Atomics that the L2 passed on to memory.
  TCC_BUBBLE: Read requests of 128 bytes from the L2 to memory.
  TCC_REQ: Requests of all kinds that reached the L2's tags.
  TCC_READ: Read requests to the L2.
  TCC_WRITE: Write requests to the L2.
  TCC_ATOMIC: Atomic requests to the L2.
  TCC_*_SECTORS: Sectors of 32 bytes in $1 requests to the L2.
  TCC_STREAMING_REQ: Requests to the L2 that were marked as streaming.
  TCC_BYPASS_REQ: Requests that went around the L2.
  TCC_IB_REQ: Requests as they entered the L2's input buffer.
  TCC_IB_STALL: Cycles in which the L2's input buffer could not hand a request on.
  TCC_CLIENT*_REQ: Cycles in which client $1 sent the L2 a request.
  TCC_*_REQ: Requests to the L2 for $1 memory.
  TCC_WRITEBACK: Lines that the L2 wrote back to memory, for any reason.
  TCC_NORMAL_WRITEBACK: Lines that the L2 wrote back to make room.
  TCC_NORMAL_EVICT: Lines that the L2 dropped to make room.
  TCC_ALL_TC_OP_WB_WRITEBACK: Lines that the L2 wrote back because it was told to flush.
  TCC_ALL_TC_OP_INV_EVICT: Lines that the L2 dropped because it was told to invalidate.
  TCC_PROBE: Coherence probes that the L2 received.
  TCC_PROBE_ALL: Coherence probes from outside that were for the whole L2.
  TCC_PROBE_EVICT: Lines that the L2 dropped for a coherence probe.
  TCC_INTERNAL_PROBE: Probes that the L2 sent itself, for coherent writes and atomics.
  TCC_TAG_STALL: Cycles in which the L2's tag look-up was stalled.
  TCC_TOO_MANY_EA_WRREQS_STALL: Cycles in which the L2 had as many writes under way as it can.
  TCC_LATENCY_FIFO_FULL: Cycles in which the L2's queue of requests that await data was full.
  TCC_SRC_FIFO_FULL: Cycles in which the L2's queue of write data was full.
  TCC_BUSY: Cycles in which the L2 had a request to work on.
  TCC_CYCLE: Cycles of the L2's clock.
  TCA_BUSY: Cycles in which the arbiter in front of the L2 had a request.
  TCA_CYCLE: Cycles of the clock of the arbiter in front of the L2.

  # The vector L1
  TCP_TOTAL_CACHE_ACCESSES: Tag look-ups in the vector L1, hits and misses together.
  TCP_CACHE_MISS: Misses that the vector L1 sent to the L2.
  TCP_TOTAL_ACCESSES: Lanes' reads, writes and atomics that reached the vector L1.
  TCP_TOTAL_ATOMIC_*_RET: Lanes' atomics $1, at the vector L1.
  TCP_TOTAL_WRITEBACK_INVALIDATES: Times that the vector L1 was invalidated.
  TCP_TOTAL_WBINVL1_VOL: Times that a shader had the vector L1 drop its volatile lines.
  TCP_TOTAL_*: Lanes' $1 accesses at the vector L1.
  TCP_*_TCP_INVALIDATE_VOL: Times that the $1 had the vector L1 drop its volatile lines.
  TCP_VOLATILE: Lanes' volatile accesses at the vector L1.
  TCP_TCC_READ_REQ: Reads that missed in the vector L1 and went to the L2.
  TCP_TCC_WRITE_REQ: Writes that the vector L1 passed through to the L2.
  TCP_TCC_ATOMIC_*_RET_REQ: Atomics $1, passed from the vector L1 to the L2.
  TCP_TCC_WRITE_REQ_HOLE_LATENCY: Cycles from the vector L1's writes and atomics to their arrival at the L2, added up.
  TCP_TCC_*_REQ_LATENCY: Cycles that the vector L1's $1 requests waited for the L2, added up.
  TCP_TCC_*_*_REQ: The vector L1's $2 requests to the L2 for $1 memory.
  TCP_TAGRAM*_REQ: The vector L1's requests to the L2 that came from its tag bank $1.
  TCP_*_TAGCONFLICT_STALL_CYCLES: Cycles that the vector L1 lost to tag conflicts of $1 requests.
  TCP_TCP_LATENCY: Cycles that waves' requests spent in the vector L1, added up.
  TCP_TA_TCP_STATE_READ: Waves' memory instructions that entered the vector L1.
  TCP_GATE_EN1: Cycles in which the vector L1's interface was clocked.
  TCP_GATE_EN2: Cycles in which the vector L1's core was clocked, which is when it had work.
  TCP_PENDING_STALL_CYCLES: Cycles in which the vector L1 was stalled on data still due from the L2.
  TCP_TCP_TA_*_STALL_CYCLES: Cycles in which the vector L1 held up the address unit's $1 path.
  TCP_TCR_TCP_STALL_CYCLES: Cycles in which the path to the L2 took no request from the vector L1.
  TCP_TCR_RDRET_STALL: Cycles in which a write to the vector L1 gave way to data from the L2.
  TCP_TD_TCP_STALL_CYCLES: Cycles in which the data return unit held up the vector L1.
  TCP_LFIFO_STALL_CYCLES: Cycles in which the vector L1's queue of accesses that await data was full.
  TCP_RFIFO_STALL_CYCLES: Cycles in which the vector L1's queue of requests to the L2 was full.
  TCP_UTCL1_REQUEST: Address translations that the vector L1 asked for.
  TCP_UTCL1_TRANSLATION_HIT: Address translations that hit in the first-level TLB.
  TCP_UTCL1_TRANSLATION_MISS: Address translations that missed in the first-level TLB.
  TCP_UTCL1_TRANSLATION_MISS_UNDER_MISS: TLB misses for a page that was already being looked up.
  TCP_UTCL1_PERMISSION_MISS: Address translations that lacked the right to access the page.
  TCP_UTCL1_SERIALIZATION_STALL: Stalls of the first-level TLB to take translations one at a time.
  TCP_UTCL1_THRASHING_STALL: Stalls of the first-level TLB that guard it against thrashing.
  TCP_UTCL1_STALL_INFLIGHT_MAX: Stalls of the first-level TLB with as many requests under way as it can have.
  TCP_UTCL1_STALL_LRU_INFLIGHT: Stalls of the first-level TLB because the entry to replace was in use.
  TCP_UTCL1_STALL_MULTI_MISS: Stalls of the first-level TLB on several misses at once.
  TCP_UTCL1_LFIFO_FULL: Cycles in which the first-level TLB's queue of misses was full.
  TCP_UTCL1_STALL_LFIFO_*_RES: Stalls of the first-level TLB while its oldest miss had no answer.
  TCP_UTCL1_STALL_UTCL2_REQ_OUT_OF_CREDITS: Stalls of the first-level TLB for want of credits with the second.
  TCP_CLIENT_UTCL1_INFLIGHT: Address translations in flight, added up each cycle.

  # The address and data return units
  TA_TA_BUSY: Cycles in which the address unit was busy.
  TA_TOTAL_WAVEFRONTS: Waves' memory instructions of all kinds at the address unit.
  TA_*_STALLED_BY_*_CYCLES: Cycles in which the address unit's $1 path waited for the $2.
  TA_BUFFER_TOTAL_CYCLES: Cycles that the address unit spent sending buffer accesses to the L1.
  TA_BUFFER_COALESCED_*_CYCLES: Cycles that the address unit spent on coalesced buffer $1s.
  TA_*_COALESCEABLE_WAVEFRONTS: Waves' $1 instructions whose addresses could be coalesced.
  TA_*_READ_LDS_WAVEFRONTS: Waves' $1 reads that went straight into shared memory.
  TA_*_*_WAVEFRONTS: Waves' $1 $2 instructions at the address unit.
  TA_*_WAVEFRONTS: Waves' $1 instructions at the address unit.
  TD_TD_BUSY: Cycles in which the data return unit was at work or waiting for data.
  TD_TC_STALL: Cycles in which the data return unit waited for the L1.
  TD_SPI_STALL: Cycles in which the data return unit gave way to the set-up of new waves.
  TD_TD_SP_TRAFFIC: Transfers from the data return unit to the SIMDs.
  TD_COALESCABLE_WAVEFRONT: Waves' instructions at the data return unit that could be coalesced.
  TD_WRITE_ACKT_WAVEFRONT: Acknowledgements of waves' writes.
  TD_*_WAVEFRONT: Waves' $1 instructions at the data return unit.

  # The sequencer and its caches
  SQC_DCACHE_REQ_READ_*: Scalar reads of $1 32-bit words.
  SQC_DCACHE_ATOMIC: Atomic requests to the scalar data cache.
  SQC_TC_REQ: Requests from the instruction and scalar caches to the L2.
  SQC_TC_INST_REQ: Instruction fetches that went to the L2.
  SQC_TC_DATA_*_REQ: The scalar cache's $1 requests to the L2.
  SQC_TC_STALL: Cycles in which the instruction and scalar caches could not send to the L2.
  SQC_*_REQ: Look-ups in the $1.
  SQC_*_HITS: Look-ups that hit in the $1.
  SQC_*_MISSES: Look-ups that missed in the $1.
  SQC_*_MISSES_DUPLICATE: Misses in the $1 on a line that was already on its way.
  SQC_*_BUSY_CYCLES: Cycles in which the $1 was busy.
  SQC_*_INPUT_VALID_READYB: Cycles in which the $1 kept a request waiting.
  SQ*_LDS_BANK_CONFLICT: Cycles that shared memory (LDS) lost to bank conflicts.
  SQ*_LDS_IDX_ACTIVE: Cycles in which shared memory (LDS) served loads, stores and atomics.
  SQ_LDS_ADDR_CONFLICT: Cycles that shared memory (LDS) lost to lanes that met on one address.
  SQ_LDS_UNALIGNED_STALL: Cycles that shared memory (LDS) lost to unaligned accesses.
  SQ_LDS_ATOMIC_RETURN: Cycles that shared memory (LDS) spent returning the results of atomics.
  SQ_LDS_MEM_VIOLATIONS: Threads that went outside their shared memory (LDS).
  SQ_LDS_*_FIFO_FULL: Cycles in which the $1 queue of shared memory (LDS) was full.
  SQ_VMEM_*TA_*_FIFO_FULL: Cycles in which vector memory instructions waited on the address unit's full $2 queue.
  SQ_ACCUM_PREV: Adds up, every fourth clock, the counter that the hardware holds in the slot before it.
  SQ_ACCUM_PREV_HIRES: Adds up, every clock, the counter that the hardware holds in the slot before it.
  SQ_WAVES: Waves launched.
  SQ_WAVES_EQ_64: Waves launched with all 64 threads active.
  SQ_WAVES_LT_*: Waves launched with fewer than $1 active threads.
  SQ_WAVES_SAVED: Waves that were saved to memory for a context switch.
  SQ_WAVES_RESTORED: Waves that were brought back after a context switch.
  SQ_ITEMS: Active threads in the waves launched.
  SQ_LEVEL_WAVES: Waves in flight at one moment.
  SQ_WAVE_CYCLES: The lifetimes of all waves added up. On gfx9 chips the unit is four cycles.
  SQ_WAVE*_INSTS: Instructions issued by waves of $1 threads.
  SQ_WAIT_ANY: The part of SQ_WAVE_CYCLES in which waves were stalled on data, a barrier or the like.
  SQ_WAIT_INST_ANY: The part of SQ_WAVE_CYCLES in which waves were ready and waited to issue.
  SQ_WAIT_INST_LDS: The part of SQ_WAVE_CYCLES in which waves waited to issue to shared memory (LDS).
  SQ_ACTIVE_INST_ANY: The part of SQ_WAVE_CYCLES in which waves were executing an instruction.
  SQ_ACTIVE_INST_VALU2: Periods of four cycles in which two vector instructions were issued.
  SQ_ACTIVE_INST_*: The part of SQ_WAVE_CYCLES that waves spent on $1 instructions.
  SQ_CYCLES: Cycles of the shader clock.
  SQ_BUSY_CYCLES: Cycles in which any wave was in flight.
  SQ_BUSY_CU_CYCLES: The time in which each compute unit had a wave, added up.
  SQ_EVENTS: Events, as opposed to waves, that passed through the sequencer.
  SQ_IFETCH: Instruction fetches.
  SQ_IFETCH_LEVEL: Instruction fetches in flight at one moment.
  SQ_INST_LEVEL_*: $1 instructions in flight at one moment.
  SQ_INST_CYCLES_VMEM_*: The time taken to send vector memory $1 instructions on their way.
  SQ_INST_CYCLES_*: The time taken to issue $1 instructions.
  SQ_THREAD_CYCLES_VALU: The time spent on vector ALU instructions, times their active lanes.
  SQ_VALU_MFMA_BUSY_CYCLES: Cycles in which the matrix cores were busy.
  SQ_VALU_MFMA_COEXEC_CYCLES: Cycles in which a vector instruction ran beside a matrix one.
  SQ_INSTS: Instructions issued, counted once for each wave.
  SQ_INSTS_VALU_MFMA_MOPS_*: $1 operations on the matrix cores, in units of 512.
  SQ_INSTS_VALU_MFMA_*: Matrix instructions on $1 values.
  SQ_INSTS_VALU_FLOPS_*_TRANS: Transcendental $1 operations of one lane, added up over vector instructions.
  SQ_INSTS_VALU_FLOPS_*: $1 operations of one lane, added up over vector instructions.
  SQ_INSTS_VALU_IOPS: Integer and bit operations of one lane, added up over vector instructions.
  SQ_INSTS_VALU_CVT: Vector instructions that convert between types.
  SQ_INSTS_VALU_*_*: Vector $1 instructions on $2 values.
  SQ_INSTS_VALU_*: Vector instructions on $1 values.
  SQ_INSTS_LDS_*_BANDWIDTH: What active lanes moved in shared memory $1 instructions, in units of 64 bytes.
  SQ_INSTS_VMEM_*: Vector memory $1 instructions, flat and scratch ones among them.
  SQ_INSTS_SMEM_NORM: Scalar memory instructions, weighted as SQ_INST_LEVEL_SMEM weights them.
  SQ_INSTS_FLAT_LDS_ONLY: Flat instructions that touched only shared memory (LDS).
  SQ_INSTS_FLAT_NO_LDS: Flat instructions in which no lane touched shared memory (LDS).
  SQ_INSTS_FLAT_FLATSEG: Flat instructions with generic addresses, as opposed to global or scratch ones.
  SQ_INSTS_VSKIPPED: Vector instructions that were skipped.
  SQ_INSTS_WAVE32: Vector instructions in units of 32 lanes. A wave of 64 may count twice.
  SQ_INSTS_WAVE32_*: $1 instructions in units of 32 lanes. A wave of 64 may count twice.
  SQ_INSTS_*: $1 instructions issued.

  # Launching
  SPI_CSC_WAVE_CNT_BUSY: Cycles in which any compute wave was in flight.
  SPI_CSQ_P*_Q*_OCCUPANCY: Waves in flight from queue $2 of pipe $1, added up over time.
  SPI_CSQ_P*_OCCUPANCY: Waves in flight from all queues of pipe $1, added up over time.
  SPI_CSN_BUSY: Cycles in which compute waves were in flight.
  SPI_CSN_WINDOW_VALID: Cycles in which the wave launcher was counting.
  SPI_CSN_NUM_THREADGROUPS: Work groups launched.
  SPI_CSN_WAVE: Compute waves launched.
  SPI_CS*_BUSY: Cycles in which waves of pipe $1 were in flight.
  SPI_CS*_WINDOW_VALID: Cycles in which the wave launcher was counting for pipe $1.
  SPI_CS*_NUM_THREADGROUPS: Work groups launched from pipe $1.
  SPI_CS*_CRAWLER_STALL: Cycles in which the queue that orders the waves and events of pipe $1 was full.
  SPI_CS*_EVENT_WAVE: Waves and events from pipe $1.
  SPI_CS*_WAVE: Waves launched from pipe $1.
  SPI_RA_REQ_NO_ALLOC: Turns of the allocator in which something waited and nothing was placed.
  SPI_RA_REQ_NO_ALLOC_CSN: Turns of the allocator in which a compute wave waited and none was placed.
  SPI_RA_RES_STALL_CSN: Turns of the allocator in which a compute wave fitted nowhere.
  SPI_RA_TMP_STALL_CSN: Cycles in which a compute wave waited for scratch memory.
  SPI_RA_WVLIM_STALL_CSN: Cycles in which a compute wave waited at the limit on waves.
  SPI_RA_TGLIM_CU_FULL_CSN: Cycles in which every compute unit had as many work groups as it may.
  SPI_RA_*_SIMD_FULL_CSN: SIMDs that lacked $1 when a wave fitted nowhere, added up. It limits occupancy.
  SPI_RA_*_CU_FULL_CSN: Compute units that lacked $1 when a wave fitted nowhere, added up. It limits occupancy.
  SPI_SWC_CSC_WR: The time taken to fill new waves' scalar registers, in units of four cycles.
  SPI_VWC_CSC_WR: The time taken to fill new waves' vector registers, in units of four cycles.
  SPI_VWC*_VDATA_VALID_WR: Cycles in which bus $1 filled new waves' vector registers.
  GRBM_COUNT: Clock cycles while the counters ran.
  GRBM_GUI_ACTIVE: Clock cycles in which the GPU was at work.
  GRBM_*_BUSY: Cycles in which the $1 was busy.
  CP*_CP*_STAT_*: Cycles in which the CP$1 was $3.
  CP*_CP*_*_*: Cycles in which the CP$1's $3 was $4.
  CP*_UTCL1_STALL_ON_TRANSLATION: Cycles in which the command processor waited for an address translation.
  CPC_ME1_BUSY_FOR_PACKET_DECODE: Cycles that the compute command processor spent decoding packets.
  CPC_ME1_DC0_SPI_BUSY: Cycles that the compute command processor spent handing work to the wave launcher.
  CPC_ALWAYS_COUNT: Cycles of the compute command processor's clock.
  CPC_GD_BUSY: Cycles in which the dispatch controller was busy.
  CPC_TG_SEND: Work groups that the dispatch controller sent out.
  CPC_ADC_DISPATCH_ALLOC_DONE: Launches whose work groups the dispatch controller finished placing.
  CPC_ADC_VALID_CHUNK_END: Chunks of a launch that this die finished walking through.
  CPC_ADC_VALID_CHUNK_NOT_AVAIL: Cycles in which this die had no chunk of the launch ready.
  CPC_WALK_NEXT_CHUNK: Steps of the dispatch controller towards this die's next chunk of a launch.
  CPC_STALLED_BY_SE*_SPI: Cycles in which the dispatch controller waited for shader engine $1.
  CPC_SYNC_FIFO_FULL: Times that the queue by which dies keep in step became full.
  CPC_SYNC_FIFO_FULL_LEVEL: Cycles in which the queue by which dies keep in step was full.
  CPC_SYNC_WRREQ_FIFO_BUSY: Cycles in which a message to the other dies was waiting to be sent.
  CPC_CANE_BUSY: Cycles in which messages between the dies were in flight.
  CPC_CANE_STALL: Cycles in which the bus between the dies held up a message.
  CPC_LTE_ALL: Times that the leading die's sync count was no higher than that of all the others.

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
  - names: [TCC_BUBBLE]
    chips: [gfx950]
    text: TCC_BUBBLE has stayed 0 on an MI350. TCC_EA0_RDREQ_128B counts the same requests there.
  - names: [BANDWIDTH_EA]
    chips: ["gfx9[45]?"]
    text: >-
      AMD's formula subtracts the 64-byte reads where it should add them. Use dram_bandwidth.
  - names: ["GL2C_*", "GRBM_*", "TA_*", "SQ_INSTS*", "SQC_*"]
    chips: ["gfx1[12]??"]
    text: >-
      At the performance level `auto` this chip stops the counters of some blocks, and they read 0
      with no error. `gputally doctor` shows the level.
  - names: ["GL2C_*"]
    chips: [gfx1201]
    text: The rocprofiler-sdk of mid 2025 reads 16 of the 32 instances, so its sums are short.
  - names: ["SQ_*"]
    chips: ["gfx11??"]
    text: On this chip SQ counters include the graphics work of other processes, such as a desktop.
  - names: ["SQ_*"]
    chips: ["gfx12??"]
    text: On this chip SQ counters are 32 bits wide, and can wrap in a long launch.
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
