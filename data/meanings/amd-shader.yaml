# The sequencer, which issues instructions, with shared memory and the scalar and instruction caches.
vendor: amd
entries:
  # Waves
  SQ_WAVES SQG_WAVES:
    is: Waves that started on the compute units.
    per: Nothing. It is the divisor that gives any other count for one wave.
    high: A large launch. More than its shape gives means that other work was counted, or that waves
      were saved and restored.
  SQ_WAVES_32:
    is: Waves of 32 threads that started on the compute units.
    per: SQ_WAVES, for their share.
    high: The kernel was compiled for waves of 32.
  SQ_WAVES_EQ_64:
    is: Waves that started with all 64 threads active.
    per: SQ_WAVES, for the share of full waves.
    high: The group size is a multiple of 64, which is good.
  SQ_WAVES_LT_*:
    is: Waves that started with fewer than $1 active threads.
    per: SQ_WAVES, for their share.
    high: Lanes are wasted from the start. Make the group size a multiple of the wave's width.
    trap: It does not see lanes that branches switch off later.
  SQ*_WAVES_SAVED:
    is: Waves that were stopped and saved to memory for a context switch.
    per: SQ_WAVES, for their share.
    high: The launch was preempted, by another process or a debugger, so its time and counts are
      disturbed.
  SQ*_WAVES_RESTORED:
    is: Waves that were brought back from memory after a context switch.
    per: SQ_WAVES, for their share.
    high: The launch was preempted, by another process or a debugger, so its time and counts are
      disturbed.
  SQG_WAVES_INITIAL_PREFETCH:
    is: Waves that fetched instructions ahead as they started.
    per: SQ_WAVES, for their share.
    high: The kernel asks for its first instructions to be prefetched.
  SQ_ITEMS SQG_ITEMS:
    is: Threads that were active in the waves as they started.
    per: SQ_WAVES, for the threads in a wave.
    high: A large launch. A ratio below the wave's width means wasted lanes.
  SQ_LEVEL_WAVES:
    is: Waves in flight at one moment.
    per: As SQ_LEVEL_WAVES_ACCUM, by GRBM_GUI_ACTIVE_max times CU_NUM, for the mean waves in a compute
      unit.
    high: High occupancy, which helps to hide latency.
  SQ_WAVE_CYCLES:
    is: The lifetimes of all waves added up, running or waiting. On gfx9 chips the unit is four cycles.
    per: SQ_WAVES, for a wave's life, or GRBM_GUI_ACTIVE_max times CU_NUM for the mean waves in a
      compute unit.
    high: Many waves or long-lived ones. SQ_WAIT_ANY and SQ_WAIT_INST_ANY say how much of it was
      waiting.
  SQ_WAIT_ANY:
    is: The part of SQ_WAVE_CYCLES in which waves could not go on, waiting for data, a barrier or the
      like.
    per: SQ_WAVE_CYCLES, for the share of a wave's life.
    high: Latency, mostly of memory. It does no harm while other waves keep the units busy.
  SQ_WAIT_INST_ANY:
    is: The part of SQ_WAVE_CYCLES in which waves had an instruction ready and waited for their turn to
      issue it.
    per: SQ_WAVE_CYCLES, for the share of a wave's life.
    high: Some unit is fully used or backed up, so more waves would not help.
  SQ_WAIT_INST_LDS:
    is: The part of SQ_WAVE_CYCLES in which waves waited for their turn to issue to shared memory (LDS).
    per: SQ_WAVE_CYCLES, for the share of a wave's life.
    high: Shared memory is the limit. Look for bank conflicts.
  SQ_WAIT_CNT_ANY:
    is: The part of SQ_WAVE_CYCLES in which waves waited for their own memory instructions to finish.
    per: SQ_WAVE_CYCLES, for the share of a wave's life.
    high: Memory latency. Issue loads earlier, or run more waves.
  SQ_WAIT_BARRIER:
    is: The part of SQ_WAVE_CYCLES in which waves waited at a barrier.
    per: SQ_WAVE_CYCLES, for the share of a wave's life.
    high: Many barriers, or waves of one group that have unequal work.
  SQ_WAIT_IFETCH:
    is: The part of SQ_WAVE_CYCLES in which waves waited for instructions to be fetched.
    per: SQ_WAVE_CYCLES, for the share of a wave's life.
    high: Code that is too large for the instruction cache, or that jumps much.
  SQ_ACTIVE_INST_ANY:
    is: The part of SQ_WAVE_CYCLES in which waves were executing an instruction of any kind.
    per: SQ_WAVE_CYCLES, for the share of a wave's life, or SQ_INSTS for the time of one instruction.
    high: Waves seldom wait, so only fewer instructions would speed them up.
  SQ_ACTIVE_INST_VALU2:
    is: Quad-cycles in which a SIMD issued two vector ALU instructions at once.
    per: GRBM_GUI_ACTIVE_max times CU_NUM, for the share of the time with dual issue. AMD's profiler
      also divides it by SQ_ACTIVE_INST_VALU less this.
    high: The vector ALUs are fed faster than one instruction at a time, which is good.
    trap: The unit is four cycles. With dual issue, VALUBusy can be above 100%.
  SQ_ACTIVE_INST_*:
    is: The part of SQ_WAVE_CYCLES that waves spent executing $1 instructions, in quad-cycles.
    per: GRBM_GUI_ACTIVE_max times CU_NUM, for how busy that unit was, or SQ_WAVE_CYCLES for the share
      of a wave's life.
    high: The kernel is limited by issuing $1 instructions.
    trap: The wait for an instruction's data is in SQ_WAIT_ANY, and not here.
  SQ_CYCLES SQG_CYCLES:
    is: Cycles of the shader clock, counted in each instance whether it had waves or not.
    per: Nothing. It is the divisor for $B_BUSY_CYCLES.
    high: Only that counting went on for long.
  SQG_REFCLKS:
    is: Cycles of the reference clock, counted in each shader engine.
    per: Nothing. SQG_CYCLES over this follows the shader clock's rate.
    high: Only that counting went on for long.
  SQ_BUSY_CYCLES SQG_BUSY_CYCLES:
    is: Cycles in which an instance had at least one wave in flight.
    per: GRBM_GUI_ACTIVE_max for each instance, for the share of the launch with work.
    high: All parts of the chip had work throughout, which is good.
    trap: One wave counts as much as many, and a waiting wave as much as a running one.
  SQ_BUSY_CU_CYCLES:
    is: The time in which each compute unit had at least one wave, added up over the units.
    per: GRBM_GUI_ACTIVE_max times CU_NUM, for the share of the chip that had work.
    high: The launch filled the chip. A low value means too few groups, or a long tail.
    trap: AMD gives its unit as four cycles, but readings of MI100, MI200 and MI350 are in single
      cycles.
  SQ_EVENTS:
    is: Events that passed through the sequencer. They are control messages that travel in order with
      the waves.
    per: The number of launches.
    high: Many launches or fences. A kernel's code does not change it.
  SQ_ACCUM_PREV:
    is: Adds up, every fourth clock, the counter that the hardware holds in the slot before it.
    per: The count of the events whose level it adds up, for their latency in quad-cycles.
    high: Whatever a high level of that counter means.
  SQ_ACCUM_PREV_HIRES:
    is: Adds up, every clock, the counter that the hardware holds in the slot before it.
    per: The count of the events whose level it adds up, for their latency.
    high: Whatever a high level of that counter means.

  # The scalar and instruction caches
  SQC_DCACHE_REQ_READ_*:
    is: Scalar loads, as of kernel arguments and constants, whose size in 32-bit words is $1.
    per: SQ_WAVES, for the loads of one wave.
    high: Many uniform values are loaded. Wide loads need fewer requests than narrow ones.
  SQC_DCACHE_ATOMIC:
    is: Atomic requests to the scalar data cache.
    per: SQC_DCACHE_REQ, for their share.
    high: Hand-written scalar atomics, since compilers seldom make them.
  SQC_DCACHE_TC_INFLIGHT_LEVEL:
    is: The scalar data cache's requests that are in flight to the next cache.
    per: SQC_TC_DATA_READ_REQ, once accumulated, for their latency.
    high: Scalar misses take long to be answered.
  SQC_*CACHE_INFLIGHT_LEVEL:
    is: Requests in flight in the $1 cache.
    per: SQC_%1CACHE_REQ, once accumulated, for their latency.
    high: Requests take long there, mostly through misses.
  SQC_TC_REQ:
    is: Requests of all kinds that the instruction and scalar data caches sent on towards the L2.
    per: SQ_WAVES, for the requests of one wave.
    high: Code or constants do not stay in those caches.
    trap: They are among the L2's requests, so a kernel with no loads still makes some.
  SQC_TC_INST_REQ:
    is: Instruction fetches that missed and went on towards the L2.
    per: SQC_ICACHE_REQ, for their share.
    high: Code that is too large for the instruction cache, as after much unrolling.
  SQC_TC_DATA_*_REQ:
    is: The scalar data cache's $1 requests that went on towards the L2.
    per: SQC_DCACHE_REQ, for their share.
    high: Scalar data that is used once, or too much of it for the cache.
  SQC_TC_STALL:
    is: Cycles in which the instruction and scalar data caches had a request for the L2 and no credit to
      send it.
    per: GRBM_GUI_ACTIVE_max, for the stalled caches at a time.
    high: The path to the L2 is congested, often by vector traffic.
  SQC_*CACHE_REQ:
    is: Look-ups in the $1 cache, after a request that spans banks has been split.
    per: SQ_WAVES, for the look-ups of one wave. It is the divisor for that cache's hits and misses.
    high: Little by itself. See the misses.
  SQC_*CACHE_HITS:
    is: Look-ups that found their line in the $1 cache.
    per: SQC_%1CACHE_REQ, for the hit rate.
    high: The cache serves its waves, which is the usual case.
  SQC_*CACHE_MISSES:
    is: Look-ups that missed in the $1 cache and fetched a line. Uncached requests are among them.
    per: SQC_%1CACHE_REQ, for the miss rate.
    high: More $1 than the cache holds. Each cache misses a few lines at the start of any launch.
    trap: Misses on a line that is already on its way are counted apart.
  SQC_*CACHE_MISSES_DUPLICATE:
    is: Look-ups that missed in the $1 cache on a line that an earlier miss was already fetching. They
      wait for it, and fetch nothing.
    per: SQC_%1CACHE_REQ, for their share of the look-ups.
    high: Many waves reach the same cold line together, as at the start of a launch. It costs time, and
      no traffic.
    trap: It is in neither SQC_%1CACHE_HITS nor SQC_%1CACHE_MISSES, so a hit rate needs all three.
  SQC_*CACHE_BUSY_CYCLES:
    is: Cycles in which the $1 cache had work.
    per: GRBM_GUI_ACTIVE_max, for the busy caches at a time.
    high: Many look-ups, or misses that take long.
  SQC_*CACHE_INPUT_VALID_READYB:
    is: Cycles in which a request stood at the input of the $1 cache and was not taken.
    per: SQC_%1CACHE_REQ, for the wait of one look-up.
    high: The compute units that share this cache ask faster than it answers.
  SQ_IFETCH SQ_IFETCH_REQS:
    is: Requests that waves made to the instruction cache.
    per: SQ_WAVES, for the fetches of one wave.
    high: Long code, or many taken branches.
  SQ_IFETCH_LEVEL:
    is: Instruction fetches in flight at one moment.
    per: As SQ_IFETCH_LEVEL_ACCUM, by the number of fetches, for their latency.
    high: Fetches miss in the instruction cache.

  # Shared memory
  SQ*_LDS_BANK_CONFLICT:
    is: Extra cycles that shared memory (LDS) took because lanes of one instruction wanted different
      addresses in one bank.
    per: SQ%1_LDS_IDX_ACTIVE, for the share of shared memory's time that was lost.
    high: A stride that maps lanes to the same bank. Pad or swizzle the array.
    trap: It counts cycles, and not conflicts. Lanes that read the same address do not conflict.
  SQ*_LDS_IDX_ACTIVE:
    is: Cycles in which shared memory (LDS) served loads, stores and atomics, those lost to conflicts
      among them.
    per: GRBM_GUI_ACTIVE_max times CU_NUM, for how busy it was. On RDNA two compute units share one.
    high: Shared memory may be the limit. Take the bank conflicts from it for the useful part.
  SQ_LDS_ADDR_CONFLICT:
    is: Extra cycles that shared memory (LDS) took because lanes met on one address.
    per: SQ_INSTS_LDS, for the cost to one instruction.
    high: Many lanes update one word, as in a histogram with few bins.
  SQ_LDS_UNALIGNED_STALL:
    is: Extra cycles that shared memory (LDS) took for accesses that were not aligned to 32 bits.
    per: SQ_INSTS_LDS, for the cost to one instruction.
    high: Packed or misaligned data in shared memory.
  SQ_LDS_ATOMIC_RETURN:
    is: Cycles that shared memory (LDS) spent on atomics that give the old value back.
    per: SQ_INSTS_LDS, for the cost to one instruction.
    high: Many such atomics. Those whose result is not used are cheaper.
  SQ_LDS_MEM_VIOLATIONS:
    is: Threads that accessed shared memory (LDS) outside their group's allocation.
    per: Nothing. It should be 0.
    high: An index is out of bounds.
    trap: AMD says that it is unused on most CDNA set-ups, so 0 proves nothing.
  SQ_LDS_CMD_FIFO_FULL:
    is: Cycles in which the queue of instructions for shared memory (LDS) was full, so that waves could
      issue no more to it.
    per: SQ_BUSY_CU_CYCLES, for the share of the compute units' busy time.
    high: Instructions arrive faster than shared memory serves them. Look at SQ_LDS_BANK_CONFLICT, and
      use fewer and wider accesses.
    trap: It shows that the queue backed up, and not why.
  SQ_LDS_DATA_FIFO_FULL:
    is: Cycles in which the queue for the data of shared memory (LDS) instructions was full.
    per: SQ_BUSY_CU_CYCLES, for the share of the compute units' busy time.
    high: The data path of shared memory is backed up, and waves wait for it. Compare the bytes in
      SQ_INSTS_LDS_LOAD_BANDWIDTH and its kin.
    trap: It shows that the queue backed up, and not why.
  SQ_INSTS_LDS_*_BANDWIDTH:
    is: The bytes that $1 instructions moved in shared memory (LDS), in units of 64 bytes. Each
      instruction adds its size times its active lanes.
    per: The launch's time, after multiplying by 64, for bytes a second. Over SQ_INSTS_LDS_%1 it is the
      size of one instruction.
    high: Heavy use of shared memory. If SQ_LDS_IDX_ACTIVE is high while this is low, conflicts or
      narrow accesses waste it.
    trap: Despite its name it is an amount, and not a rate. Lanes that the EXEC mask switches off are
      left out.
  SQ_INSTS_LDS_DIRECT_LOAD:
    is: Instructions that load from shared memory (LDS) with no address for each lane.
    per: SQ_WAVES, for those of one wave.
    high: Graphics work, since compute kernels seldom have them.
  SQ_INSTS_*LDS_PARAM_LOAD:
    is: Instructions that load a shader's inputs from shared memory (LDS).
    per: SQ_WAVES, for those of one wave.
    high: Graphics work, since compute kernels seldom have them.
  SQ_INSTS_VEC32_LDS_ATOMIC_RTN:
    is: Shared memory (LDS) atomics that give the old value back, in units of 32 lanes.
    per: SQ_WAVES, for those of one wave.
    high: Many such atomics. Those whose result is not used are cheaper.
  SQ_INSTS_VEC32_LEVEL_LDS:
    is: Shared memory (LDS) instructions in flight at one moment, in units of 32 lanes.
    per: SQ_INSTS_LDS, once accumulated, for their latency.
    high: Bank conflicts, or a queue at shared memory.
  SQ_INSTS_LDS_*:
    is: Shared memory (LDS) $1 instructions issued, counted once for each wave whatever their width.
    per: SQ_WAVES, for those of one wave, or SQ_INSTS_LDS for their share.
    high: Heavy use of shared memory. If SQ_INSTS_LDS_%1_BANDWIDTH is small beside it, wider accesses
      would need fewer instructions.
    trap: A bank conflict makes an instruction slower, and does not count it again.

  # Vector memory, as the sequencer sees it
  SQ_VMEM_TA_ADDR_FIFO_FULL:
    is: Cycles in which a vector memory instruction could not be sent because the address unit's queue
      for the lanes' addresses was full.
    per: SQ_BUSY_CU_CYCLES, for the share of the compute units' busy time.
    high: The memory path is backed up as far as the waves, by scattered addresses or by misses.
      TA_ADDR_STALLED_BY_TC_CYCLES says whether the L1 is the cause.
    trap: AMD says "texture", but global and scratch accesses take this path too.
  SQ_VMEM_TA_CMD_FIFO_FULL:
    is: Cycles in which a vector memory instruction could not be sent because the address unit's queue
      of instructions was full.
    per: SQ_BUSY_CU_CYCLES, for the share of the compute units' busy time.
    high: Waves issue memory instructions faster than the address unit takes them. Fewer and wider
      accesses help.
    trap: AMD says "texture", but global and scratch accesses take this path too.
  SQ_VMEM_WR_TA_DATA_FIFO_FULL:
    is: Cycles in which a store could not be sent because the address unit's queue for the data to be
      written was full.
    per: SQ_BUSY_CU_CYCLES, for the share of the compute units' busy time.
    high: Stores come faster than the L1 passes them on to the L2. TA_DATA_STALLED_BY_TC_CYCLES shows
      the next step.
    trap: Loads are not in it, although they may wait behind the stores.
  SQ_INST_LEVEL_SMEM:
    is: Scalar memory instructions in flight at one moment, weighted by their kind.
    per: As SQ_INST_LEVEL_SMEM_ACCUM, by SQ_INSTS_SMEM_NORM, for their latency.
    high: Misses in the scalar data cache.
  SQ_INST_LEVEL_*:
    is: $1 instructions in flight at one moment.
    per: As SQ_INST_LEVEL_%1_ACCUM, by SQ_INSTS_%1, for their latency.
    high: They take long to finish, or many waves have them under way.
  SQ_INST_CYCLES_VMEM_*:
    is: The time taken to send the addresses and data of vector memory $1 instructions on their way. On
      gfx9 chips the unit is four cycles.
    per: The count of those instructions, for the cost of one.
    high: Many or wide accesses. The wait for their answers is not in it.
  SQ_INST_CYCLES_VALU_WMMA:
    is: Cycles of work that were sent to the matrix cores.
    per: GRBM_GUI_ACTIVE_max times the number of SIMDs, for how busy they were.
    high: The kernel is limited by matrix arithmetic, which is the aim for a matrix product.
  SQ_INST_CYCLES_*:
    is: The time taken to issue $1 instructions. On gfx9 chips the unit is four cycles.
    per: GRBM_GUI_ACTIVE_max times the number of units, for how busy they were.
    high: The kernel is limited by issuing $1 instructions.

  # Arithmetic
  SQ_THREAD_CYCLES_VALU SQ_ITEM_CYCLES_VALU:
    is: The time spent on vector ALU instructions, with each multiplied by its active lanes.
    per: The plain time of those instructions, such as SQ_ACTIVE_INST_VALU, for the mean active lanes.
    high: Much arithmetic. A ratio well below the wave's width means that branches diverge.
  SQ_ITEMS_VALU:
    is: The active lanes of all vector ALU instructions, added up.
    per: SQ_INSTS_VALU, for the mean active lanes.
    high: Much arithmetic. A ratio well below the wave's width means that branches diverge.
  SQ_VALU_MFMA_BUSY_CYCLES:
    is: Cycles in which a SIMD's matrix core was at work, added up over the SIMDs.
    per: GRBM_GUI_ACTIVE_max times the number of SIMDs, for how busy the matrix cores were.
    high: The kernel is limited by matrix arithmetic, which is the aim for a matrix product.
    trap: Its unit is one cycle, while SQ_ACTIVE_INST_VALU and its kin count quad-cycles.
  SQ_VALU_MFMA_COEXEC_CYCLES:
    is: Cycles in which a plain vector instruction was issued while the matrix core was at work.
    per: SQ_VALU_MFMA_BUSY_CYCLES, for the share of matrix time that hid other work.
    high: Vector and matrix work overlap, which is good.
  SQ_VALU_WMMA_FLOP_FP32:
    is: Issue cycles of matrix (WMMA) instructions on single-precision values. Each stands for 128
      operations.
    per: The launch's time, after multiplying by 128, for operations a second.
    high: Much work on the matrix cores.
    trap: Despite its name it does not count single operations.
  SQ_VALU_WMMA_FLOP_*16:
    is: Issue cycles of matrix (WMMA) instructions on %116 values. Each stands for 2,048 operations.
    per: The launch's time, after multiplying by 2,048, for operations a second.
    high: Much work on the matrix cores.
    trap: A sparse instruction counts twice for each cycle.
  SQ_VALU_WMMA_FLOP_F6F4:
    is: Issue cycles of matrix (WMMA) instructions whose inputs are of 6 and 4 bits, with none of 8.
      Each stands for 4,096 operations.
    per: The launch's time, after multiplying by 4,096, for operations a second.
    high: Much work on the matrix cores.
    trap: By AMD's descriptions it overlaps the counters for FP6 and FP4, so do not add them up.
  SQ_VALU_WMMA_FLOP_*8:
    is: Issue cycles of matrix (WMMA) instructions whose widest input is %18. Each stands for 4,096
      operations.
    per: The launch's time, after multiplying by 4,096, for operations a second.
    high: Much work on the matrix cores.
    trap: A sparse instruction counts twice for each cycle.
  SQ_VALU_WMMA_FLOP_*:
    is: Issue cycles of matrix (WMMA) instructions whose widest input is %1. Each stands for 8,192
      operations.
    per: The launch's time, after multiplying by 8,192, for operations a second.
    high: Much work on the matrix cores.
    trap: Despite its name it does not count single operations.
  SQ_INSTS_VEC32_VALU_WMMA:
    is: Matrix (WMMA) instructions issued, in units of 32 lanes.
    per: SQ_INSTS_VALU, for their share.
    high: The kernel uses the matrix cores.
  SQ_INSTS_VALU_MFMA_MOPS_*:
    is: Additions and multiplications that the matrix cores did on $1 values, in units of 512.
    per: The launch's time, after multiplying by 512, for operations a second.
    high: Much work on the matrix cores. Set the rate beside the chip's peak for this format.
    trap: It assumes a full EXEC mask, so lanes that are switched off count too. Do not multiply by 64
      as well.
  SQ_INSTS_VALU_MFMA_*:
    is: Matrix (MFMA) instructions on $1 values, counted once for each wave.
    per: SQ_INSTS_MFMA, for this format's share of the matrix instructions.
    high: The kernel uses the matrix cores in this format. 0 where you expect it means that the compiler
      or library chose another.
    trap: Instructions differ in the size of their matrices, so take operations from
      SQ_INSTS_VALU_MFMA_MOPS_%1.
  SQ_INSTS_VALU_FLOPS_*_TRANS:
    is: Transcendental $1 operations, such as reciprocals, roots and exponentials, counted for one lane
      of each vector instruction.
    per: The launch's time, after multiplying by 64 lanes, for operations a second.
    high: Much use of these functions, which run at a fraction of the rate of additions.
    trap: It is counted for each instruction and not each thread, so multiply by 64. Matrix instructions
      (MFMA and SMFMA) are left out.
  SQ_INSTS_VALU_FLOPS_*:
    is: $1 operations of the vector ALUs, counted for one lane. Each instruction adds as many as it
      does, so a fused multiply-add counts two.
    per: The launch's time, after multiplying by 64 lanes, for operations a second.
    high: Much arithmetic outside the matrix cores. Set the rate beside the chip's vector peak for this
      format.
    trap: It is counted for each instruction and not each thread, so multiply by 64, which overstates
      divergent code. Matrix instructions (MFMA and SMFMA) are left out.
  SQ_INSTS_VALU_IOPS:
    is: Operations of the vector ALUs on signed, unsigned and bit data, counted for one lane of each
      instruction.
    per: The launch's time, after multiplying by 64 lanes, for operations a second.
    high: Much integer work. In a floating-point kernel that is mostly the working out of addresses and
      indices.
    trap: It is counted for each instruction and not each thread, so multiply by 64.
  SQ_INSTS_VALU_CVT:
    is: Vector instructions that convert between types.
    per: SQ_INSTS_VALU, for their share.
    high: Types are mixed, as with a double constant in float code.
  SQ_INSTS_VALU_EXEC_SKIPPED:
    is: Vector ALU instructions that were skipped whole because no lane was active.
    per: SQ_INSTS_VALU, for their share.
    high: Branches that whole waves do not take.
  SQ_INSTS_VALU_TRANS SQ_INSTS_VALU_TRANS32:
    is: Transcendental vector instructions, such as reciprocals, roots and exponentials.
    per: SQ_INSTS_VALU, for their share.
    high: Much use of these functions, which run at a fraction of the rate of additions.
  SQ_INSTS_VALU_DP:
    is: Vector instructions on double-precision values.
    per: SQ_INSTS_VALU, for their share.
    high: Slow arithmetic, since this chip has little double-precision throughput.
  SQ_INSTS_DUAL_VALU_WAVE32:
    is: Vector instructions that do two operations at once (VOPD), which waves of 32 can have.
    per: SQ_INSTS_VALU, for their share.
    high: The compiler paired operations, which is needed to reach the chip's peak.
  SQ_INSTS_VALU_*_*:
    is: Vector $1 instructions on $2 values, counted once for each wave.
    per: SQ_INSTS_VALU, for their share. Times 64 it is operations, and twice that for a fused
      multiply-add.
    high: Much arithmetic of this kind outside the matrix cores.
    trap: An instruction counts in full when some lanes are switched off.
  SQ_INSTS_VALU_*:
    is: Vector instructions on $1 values, counted once for each wave.
    per: SQ_INSTS_VALU, for their share.
    high: Much integer work. In a floating-point kernel that is mostly the working out of addresses and
      indices.

  # Instructions by kind
  SQ_INSTS SQ_INSTS_ALL:
    is: Instructions of all kinds that were issued, counted once for each wave.
    per: SQ_WAVES, for the length of one wave's path, or SQ_BUSY_CYCLES for the rate of issue.
    high: Long loops or many waves. It is the count that changes when the code does.
  SQ_WAVE*_INSTS:
    is: Instructions of all kinds that waves of $1 threads issued. Skipped ones are left out.
    per: SQ_WAVES, for the length of one wave's path.
    high: Long loops or many waves.
    trap: It reads 0 for a kernel of the other width, so add the counters for 32 and 64.
  SQ_INSTS_VMEM_*:
    is: Vector memory $1 instructions, global and scratch ones alike, counted once for each wave.
    per: SQ_WAVES, for those of one wave.
    high: Many narrow accesses, or spilled registers.
    trap: It says nothing of bytes or of how well the lanes coalesce.
  SQ_INSTS_SMEM_NORM:
    is: Scalar memory instructions, weighted as SQ_INST_LEVEL_SMEM weights them. Loads count twice.
    per: Nothing. It is the divisor for SQ_INST_LEVEL_SMEM_ACCUM.
    high: Many scalar loads. SQ_INSTS_SMEM has the plain count.
  SQ_INSTS_FLAT_LDS_ONLY:
    is: Flat instructions that touched only shared memory (LDS).
    per: SQ_INSTS_FLAT, for their share.
    high: The compiler could not tell that a pointer is to shared memory.
    trap: AMD says that it counts only in one mode of the address unit, so 0 proves nothing.
  SQ_INSTS_FLAT_NO_LDS:
    is: Flat instructions in which no lane touched shared memory (LDS).
    per: SQ_INSTS_FLAT, for their share.
    high: The usual case for global loads and stores.
  SQ_INSTS_FLAT_FLATSEG:
    is: Flat instructions with generic addresses, as opposed to global or scratch ones.
    per: SQ_INSTS_FLAT, for their share.
    high: The compiler could not tell which memory a pointer is to.
  SQ_INSTS_FLAT_*:
    is: Flat $1 instructions, which most global accesses are, counted once for each wave.
    per: SQ_WAVES, for those of one wave.
    high: Many narrow accesses, or spilled registers.
  SQ_INSTS_VSKIPPED:
    is: Vector instructions that a wave was told to skip, which compilers may do in place of a branch.
    per: SQ_WAVES, for those of one wave.
    high: Much code that whole waves pass over.
  SQ_INSTS_BRANCH_TAKEN_HIT_IS:
    is: Taken branches whose target was already in the wave's store of fetched instructions.
    per: SQ_WAVES, for those of one wave.
    high: Short loops, which need no new fetch.
  SQ_INSTS_WAVE32:
    is: Vector instructions of all kinds, in units of 32 lanes. A wave of 64 may count twice.
    per: SQ_WAVES, for those of one wave.
    high: Long loops or many waves.
  SQ_INSTS_WAVE32_*:
    is: $1 instructions in units of 32 lanes. A wave of 64 may count twice.
    per: SQ_INSTS_WAVE32, for their share.
    high: The kernel leans on that unit.
  SQ_INSTS_SALU:
    is: Scalar ALU instructions, which do what is the same for a whole wave, such as counting a loop.
    per: SQ_WAVES, for those of one wave.
    high: Much control flow or address arithmetic. The SIMDs of a CDNA compute unit share one scalar
      ALU.
  SQ_INSTS_VALU:
    is: Vector ALU instructions of all kinds, counted once for each wave.
    per: SQ_WAVES, for those of one wave.
    high: Much arithmetic, or branches that diverge, since a wave then runs both sides.
    trap: An instruction counts in full when some lanes are switched off.
  SQ_INSTS_LDS:
    is: Shared memory (LDS) instructions, counted once for each wave. Flat instructions and shuffles
      between lanes may be among them.
    per: SQ_WAVES, for those of one wave.
    high: Heavy use of shared memory. See its bank conflicts.
  SQ_INSTS_*:
    is: $1 instructions issued, counted once for each wave.
    per: SQ_WAVES, for those of one wave.
    high: The kernel leans on instructions of this kind. Compare the other kinds for its mix.
  SQG_MSG:
    is: Messages that waves sent out of the shader, such as interrupts.
    per: SQ_WAVES, for those of one wave.
    high: Calls to the host, or waves that release their registers early.
