# AMD's derived metrics. Most are ratios already, and so have nothing to be divided by.
vendor: amd
entries:
  FETCH_SIZE:
    is: KiB that the L2 read from memory.
    per: The launch's time, for the read bandwidth.
    high: The kernel reads much that the L2 does not hold. Set it beside the size of its input.
  WRITE_SIZE:
    is: KiB that the L2 wrote to memory.
    per: The launch's time, for the write bandwidth.
    high: The kernel writes much. Far more than its output means spills, or lines written in pieces.
  RDATA1_SIZE:
    is: Bytes that the L2 read over its second link to memory.
    high: Much reading. It is a part of FETCH_SIZE.
  WDATA1_SIZE:
    is: Bytes that the L2 wrote over its second link to memory.
    high: Much writing. It is a part of WRITE_SIZE.
  WRITE_REQ_32B:
    is: What the L2 wrote to memory, in units of 32 bytes.
    per: The launch's time, after multiplying by 32, for the write bandwidth.
    high: The kernel writes much.
  BANDWIDTH_EA:
    is: Bytes between the L2 and memory for each active clock.
    high: Near the memory's peak over the clock rate, memory is the limit.
    trap: On MI300 and later AMD's formula takes no account of reads of 32 bytes.
  L2CacheHit:
    is: The share of L2 look-ups that hit.
    high: Data is used again while the L2 holds it.
  L0CacheHit:
    is: The share of look-ups that hit in the vector cache nearest the shader.
    high: The lanes and waves of a compute unit share lines.
  L2CacheTagRamStallRate:
    is: The share of the L2's busy time in which its tag look-up was stalled.
    high: The L2 waits for room or for memory.
  L1iCacheHitRate:
    is: The share of look-ups that hit in the instruction cache.
    high: The code fits the cache, which is the usual case.
  sL1dCacheHitRate:
    is: The share of look-ups that hit in the scalar data cache.
    high: Arguments and constants stay in the cache, which is the usual case.
  vL1dCacheTcbHitRate:
    is: The share of the vector L1's address translations that hit.
    high: The kernel stays within few pages at a time.
    trap: Despite its name it is not the L1's hit rate, which is l1_hit_rate.
  vL1dCacheUtil:
    is: The share of its clocked time in which the vector L1 was at work.
    high: Memory instructions were under way throughout.
  vL1dCacheWaveLatency:
    is: Mean cycles that a wave's memory instruction spent in the vector L1.
    high: Instructions miss, or wait behind others that did.
  vL1dBufCoalesceRate:
    is: How well the addresses of a wave coalesced, from 25% to 100%.
    high: Neighbouring lanes use neighbouring addresses, which is good.
  vL1dDataPendRate:
    is: The share of the vector L1's working time spent waiting for data from the L2.
    high: The kernel waits on misses.
  vL1dDataRetStallRate:
    is: The share of the data return unit's busy time spent waiting for the L1.
    high: Loads miss, and the time goes on latency.
  vL1dMissReqStallRate:
    is: The share of the vector L1's working time in which a request could not be sent to the L2.
    high: The L2 or the way to it is full.
  vL1d*TagConfStallRate:
    is: The share of the vector L1's working time lost to tag conflicts of $1 requests.
    high: A stride that maps many lanes to one set. Pad the rows.
  vL1dReadFromL2Latency:
    is: Mean cycles from a read leaving the vector L1 to its answer from the L2.
    high: Reads miss in the L2, or queue on the way.
  vL1dWriteToL2Latency:
    is: Mean cycles from a write leaving the vector L1 to the L2's acknowledgement.
    high: The L2 is slow to take writes.
  SerializedAtomicRatio:
    is: The fraction of the vector L1's clocks lost to atomics that met on one tag.
    high: Many lanes update one line. Combine them first.
  EaWrStarveRate:
    is: The share of the L2's busy time in which it had too many writes under way.
    high: Writes take long to be acknowledged.
  EaRd*StallRate:
    is: The share of the L2's busy time in which it had no credit for reads over the path to $1.
    high: That path is the limit.
  EaWr*StallRate:
    is: The share of the L2's busy time in which it had no credit for writes over the path to $1.
    high: That path is the limit.
  Ea*Latency:
    is: Mean cycles that memory took to answer one of the L2's $1 requests.
    high: Memory is loaded or remote.
  InstrFetchLatency:
    is: Mean cycles that an instruction fetch took.
    high: Fetches miss in the instruction cache.
  "*Latency":
    is: Mean cycles that a $1 instruction was in flight.
    high: Such instructions miss or queue. More waves, or issuing them earlier, hides it.
  ALUStalledByLDS:
    is: The share of the launch that a wave spent waiting to issue to shared memory (LDS).
    high: Shared memory is the limit. Look for bank conflicts.
  LDSBankConflict:
    is: The share of the time that shared memory (LDS) lost to bank conflicts.
    high: A stride that maps lanes to the same bank. Pad or swizzle the array.
    trap: On gfx9 chips it is a share of the launch, and on RDNA of shared memory's busy time.
  LdsBankConflict:
    is: Cycles lost to shared memory bank conflicts for each useful cycle.
    high: A stride that maps lanes to the same bank. Pad or swizzle the array.
    trap: It differs from LDSBankConflict, which is a percentage, in letter case alone.
  LdsUtil:
    is: The share of the time in which shared memory (LDS) was at work.
    high: Shared memory may be the limit. Cycles lost to conflicts count as work.
  MfmaUtil:
    is: The share of the time in which the matrix cores were busy.
    high: The kernel is limited by matrix arithmetic, which is the aim for a matrix product.
  MfmaFlops:
    is: Floating-point operations of 16 bits and more on the matrix cores.
    per: The launch's time, for operations a second.
    high: Much work on the matrix cores.
    trap: Formats of 8 bits and fewer, and XF32, are left out. flops_tensor has those that the chip
      counts.
  MfmaFlops*:
    is: $1 operations on the matrix cores.
    per: The launch's time, for operations a second.
    high: Much work on the matrix cores in this format.
  ValuIops:
    is: Integer operations of the vector ALUs, counting all 64 lanes.
    per: The launch's time, for operations a second.
    high: Much integer work, often on addresses and indices.
  "*PipeIssueUtil":
    is: The share of the time in which $1 instructions were being issued.
    high: The kernel is limited by issuing them.
  GPUBusy GPU_UTIL GpuUtil:
    is: The share of the counted time in which the GPU was active.
    high: The usual case while a launch is counted. It does not say how much of the chip had work.
  WGPUtilization:
    is: The share of the counted time in which a shader engine had waves.
    high: Every engine had work throughout.
    trap: One wave counts as much as a full engine.
  SIMD_UTILIZATION:
    is: The fraction of the counted time in which a compute unit had a wave.
    high: The launch filled the chip. Waves that only wait count too.
  "*_UTIL *Util":
    is: The share of the active time in which the $1 was busy.
    high: The unit was in use throughout, which does not mean that it was full.
  MemUnitBusy:
    is: The share of the time in which the busiest address unit was at work, stalls included.
    high: The kernel is limited by its memory instructions, in the address unit or beyond it.
  MemUnitStalled:
    is: The share of the time in which the vector L1 held up the address unit's data.
    high: Stores come faster than the L1 passes them on.
  WriteUnitStalled:
    is: The share of the time in which the writes of the most stalled L2 channel were held up.
    high: Memory takes writes more slowly than the kernel makes them.
  VALUUtilization:
    is: The share of a wave's lanes that were active in vector instructions.
    high: Waves are full and do not diverge, which is good.
    trap: It is not how busy the vector ALUs were, which is VALUBusy.
  "*ALUBusy":
    is: The share of the time in which %1ALU instructions were executing.
    high: The kernel is limited by those instructions.
  AvgNumActiveThreads:
    is: The mean number of active lanes in a vector instruction.
    high: Waves are full and do not diverge, which is good.
  AggSysCycles:
    is: Active cycles, times the number of compute units.
    per: Nothing. It is the divisor for counts of cycles that are summed over the compute units.
    high: A long launch.
  OccupancyPercent:
    is: Waves in flight over the whole launch, as a share of 32 for each compute unit.
    high: Many waves to hide latency with, which does not make a kernel fast by itself.
  MeanOccupancyPerCU:
    is: The mean number of waves in a compute unit, over the whole launch.
    high: Many waves to hide latency with.
  MeanOccupancyPerActiveCU:
    is: The mean number of waves in a compute unit while it had any.
    high: Many waves to hide latency with.
    trap: On RDNA its divisor is counted for each WGP, so it is the waves of two compute units.
  WaveDuration:
    is: Mean cycles from a wave's start to its end.
    high: Long loops, or much waiting. WaveDepWait tells them apart.
  WaveExec:
    is: The share of its life that a wave spent executing.
    high: Waves seldom wait, so only fewer instructions would speed them up.
  WaveDepWait WAVE_DEP_WAIT:
    is: The share of its life that a wave spent waiting for data, a barrier or the like.
    high: Latency, mostly of memory. It does no harm while other waves keep the units busy.
  WaveIssueWait WAVE_ISSUE_WAIT:
    is: The share of its life in which a wave was ready and waited for its turn.
    high: Some unit is fully used or backed up, so more waves would not help.
  FlatLDSInsts:
    is: Flat instructions that touched only shared memory, for each wave.
    high: The compiler could not tell that a pointer is to shared memory.
  FlatVMemInsts:
    is: Flat instructions that touched device memory, for each wave.
    high: Many global or scratch accesses. Wider ones need fewer.
  SFetchInsts:
    is: Scalar memory instructions for each wave.
    high: Many loads of arguments and constants.
  VFetchInsts:
    is: Vector memory reads other than flat ones, for each wave.
    high: Many buffer or image loads.
    trap: Most global loads are flat, so it often reads 0.
  VWriteInsts:
    is: Vector memory writes other than flat ones, for each wave.
    high: Many buffer or image stores.
    trap: Most global stores are flat, so it often reads 0.
  "*Insts":
    is: $1 instructions for each wave.
    high: The kernel leans on instructions of this kind.
  TOTAL_*_OPS:
    is: Operations on $1-bit values, of the vector ALUs and matrix cores together.
    per: The launch's time, for operations a second.
    high: Much arithmetic.
    trap: Those for 32 and 64 bits include integer instructions, so they are not flops.
  RDC_OPS_*_PER_SIMDCYCLE:
    is: Operations on $1-bit values for each SIMD and clock.
    high: Near the SIMD's peak for that width, arithmetic is the limit.
  CU_NUM:
    is: Compute units in the device.
  SE_NUM:
    is: Shader engines in the device.
