# The vector memory path up to the L2: the address unit, the cache nearest the shader, its TLB, the
# data return unit, and RDNA's GL1. On gfx1250 the first three are named TX_VCA, TX_VMW and TX_VCD.
vendor: amd
entries:
  # The address unit
  TA_TA_BUSY TX_VCA_VCA_BUSY:
    is: Cycles in which a compute unit's address unit had a vector memory instruction to work on, stalls
      included.
    per: GRBM_GUI_ACTIVE_max times CU_NUM, for how busy it was.
    high: Many memory instructions, addresses that do not coalesce, or an L1 that holds it up. Its
      counts of stalled cycles tell the last apart.
  TA_TOTAL_WAVEFRONTS TX_VCA_TOTAL_WAVEFRONTS:
    is: Vector memory instructions of all kinds that reached the address unit, counted once for each
      wave.
    per: SQ_WAVES, for those of one wave.
    high: Many narrow accesses. Wider loads and stores need fewer.
    trap: Despite its name it counts instructions, and not waves.
  TA_*_STALLED_BY_TD_CYCLES:
    is: Cycles in which the address unit's $1 path waited for the data return unit.
    per: TA_TA_BUSY, for the share of its busy time.
    high: Many loads are waiting for their data.
  TA_*_STALLED_BY_TC_CYCLES TX_VCA_*_STALLED_BY_VMW_CYCLES:
    is: Cycles in which the address unit's $1 path waited for the cache nearest the shader.
    per: The address unit's busy cycles, for the share of its time.
    high: The limit is in that cache or beyond it, and not in working out addresses.
  TA_BUFFER_TOTAL_CYCLES TX_VCA_BUFFER_TOTAL_CYCLES:
    is: Cycles that the address unit spent sending buffer accesses to the cache.
    per: The number of buffer instructions, for the cost of one.
    high: Buffer accesses that are wide or do not coalesce. Spills may be among them.
  TA_BUFFER_COALESCED_*_CYCLES:
    is: Cycles that the address unit spent sending coalesced buffer $1s to the L1.
    per: TA_BUFFER_TOTAL_CYCLES, for their share.
    high: Neighbouring lanes use neighbouring addresses, which is good.
  TA_*_COALESCEABLE_WAVEFRONTS:
    is: $1 instructions whose addresses the address unit could coalesce, counted once for each wave.
    per: TA_%1_WAVEFRONTS, for their share.
    high: Neighbouring lanes use neighbouring addresses, which is good.
  TA_*_READ_LDS_WAVEFRONTS:
    is: $1 loads whose data went straight from memory into shared memory (LDS), with no stop in vector
      registers, counted once for each wave.
    per: TA_%1_READ_WAVEFRONTS, for their share of the $1 loads.
    high: The kernel stages its tiles directly, which saves registers and instructions. 0 means that it
      loads and then stores them.
    trap: Despite its name it counts instructions, and not waves. They are not reads of shared memory.
  TA_*_*_WAVEFRONTS TX_VCA_*_*_WAVEFRONTS:
    is: $1 $2 instructions that reached the address unit, counted once for each wave, or on RDNA for
      each 32 lanes.
    per: SQ_WAVES, for those of one wave.
    high: Many accesses of this kind. Wider ones need fewer instructions.
    trap: Despite its name it counts instructions, and not waves.
  TA_*_WAVEFRONTS TX_VCA_*_WAVEFRONTS:
    is: $1 instructions of all kinds that reached the address unit, counted once for each wave.
    per: SQ_WAVES, for those of one wave.
    high: Many accesses of this kind. Global accesses are mostly flat, while buffer ones are spills or a
      library's choice.
    trap: Despite its name it counts instructions, and not waves.

  # The data return unit
  TD_TD_BUSY TX_VCD_TD_BUSY:
    is: Cycles in which a compute unit's data return unit was at work or waiting for data.
    per: GRBM_GUI_ACTIVE_max times CU_NUM, for how busy it was.
    high: Loads were under way throughout.
    trap: Waiting counts as busy, so take its stalled cycles from it for the work alone.
  TD_TC_STALL TX_VCD_VMW_DATA_STALL:
    is: Cycles in which the data return unit waited for data from the cache nearest the shader.
    per: Its busy cycles, for the share of its time.
    high: Loads miss, and the time goes on latency.
  TD_SPI_STALL:
    is: Cycles in which the data return unit gave way to the wave launcher, which was filling new waves'
      registers.
    per: TD_TD_BUSY, for the share of its busy time.
    high: Many short waves.
  TD_TD_SP_TRAFFIC:
    is: Times that the data return unit sent loaded data to the SIMDs' registers. A wide load takes
      several such transfers.
    per: The number of load instructions, such as SQ_INSTS_VMEM_RD, for the transfers of one.
    high: Much data reaches the registers, from hits and misses alike. Reuse in registers or shared
      memory would lower it.
    trap: AMD does not give the size of a transfer, so it does not give bytes.
  TD_COALESCABLE_WAVEFRONT:
    is: Instructions at the data return unit that the address unit found it could coalesce.
    per: TD_LOAD_WAVEFRONT, for their share.
    high: Neighbouring lanes use neighbouring addresses, which is good.
  TD_WRITE_ACKT_WAVEFRONT:
    is: Acknowledgements that a wave's write has finished, which the data return unit passes to the
      sequencer so that the wave may stop waiting. They carry no data to the registers.
    per: SQ_WAVES, for those of one wave. Set it beside TD_STORE_WAVEFRONT.
    high: Many store instructions. Wider stores need fewer.
    trap: It says how many writes finished, and not how long they took. TCP_TCC_WRITE_REQ_LATENCY has
      that.
  TD_LOAD_WAVEFRONT:
    is: Vector memory instructions at the data return unit, counted once for each wave.
    per: SQ_WAVES, for those of one wave.
    high: Many memory instructions.
    trap: Stores and atomics are in it too. Take them away for the loads.
  TD_*_WAVEFRONT:
    is: $1 instructions at the data return unit, counted once for each wave.
    per: SQ_WAVES, for those of one wave.
    high: Many accesses of this kind.
  TD_INPUT_BUSY:
    is: Cycles in which the input stage of the data return unit had work or waited for data.
    per: TD_TD_BUSY, for the share of its busy time.
    high: Loads were under way throughout.
  TD_NOFILTER_BUSY:
    is: Cycles in which the data return unit worked on data that needs no filtering, as plain loads do.
    per: TD_TD_BUSY, for the share of its busy time.
    high: Much loaded data.
  TD_SAMPLER_*_BUSY:
    is: Cycles in which the data return unit's sampler was $1 texture data.
    per: TD_TD_BUSY, for the share of its busy time.
    high: Much sampling of images.
  TD_RAY_TRACING_BVH4_BUSY:
    is: Cycles in which the data return unit tested rays against boxes or triangles.
    per: TD_TD_BUSY, for the share of its busy time.
    high: Much ray tracing.
  TD_LDS_STALL:
    is: Cycles in which the data return unit had data to send to shared memory (LDS) and no credit for
      it.
    per: TD_TD_BUSY, for the share of its busy time.
    high: Loaded data arrives faster than it can be handed on.
  TD_TA_DATA_STALL:
    is: Cycles in which the data return unit waited for the address unit.
    per: TD_TD_BUSY, for the share of its busy time.
    high: The address unit is the slower of the two.
  TD_TC_RAM_STALL:
    is: Cycles in which the data return unit waited for a read of the cache's own storage.
    per: TD_TD_BUSY, for the share of its busy time.
    high: Much data is read from the cache nearest the shader.

  # The cache nearest the shader
  TCP_TOTAL_CACHE_ACCESSES:
    is: Tag look-ups in the vector L1, hits and misses together, for loads, stores and atomics.
    per: TA_TOTAL_WAVEFRONTS, for the look-ups of one instruction. It is the divisor for the L1's
      misses.
    high: Much traffic, or lanes that scatter over many lines.
    trap: One line may be looked up several times for one instruction, so a plain copy seems to hit.
  TCP_REQ TX_VMW_REQ:
    is: Look-ups of cache lines in the vector cache nearest the shader, hits and misses together.
    per: The number of memory instructions, for the lines that one touches. It is the divisor for the
      misses.
    high: Much traffic, or lanes that scatter over many lines.
  TCP_REQ_MISS TX_VMW_REQ_MISS:
    is: Look-ups that did not find their line in the vector cache nearest the shader.
    per: That cache's look-ups, for the miss rate.
    high: Data that is used once, or more of it than this small cache holds.
  TCP_REQ_* TX_VMW_REQ_*:
    is: Look-ups for a $1 in the vector cache nearest the shader.
    per: All of that cache's look-ups, for their share.
    high: Much traffic of this kind, or lanes that scatter over many lines.
  TCP_CACHE_MISS:
    is: Misses that the vector L1 sent to the L2.
    per: TCP_TOTAL_CACHE_ACCESSES, for the miss rate.
    high: Data that is used once, or more of it than the L1 holds.
  TCP_TOTAL_ACCESSES:
    is: Accesses that the address unit passed to the vector L1, after coalescing, of all kinds.
    per: TA_TOTAL_WAVEFRONTS, for the accesses of one instruction.
    high: Much traffic, or addresses that do not coalesce.
  TCP_TOTAL_ATOMIC_*_RET:
    is: Atomic accesses $1, as the address unit passed them to the vector L1.
    per: TCP_TOTAL_ACCESSES, for their share.
    high: Many atomics, each of which goes on to the L2. Combine them within a wave or group first.
  TCP_TOTAL_WRITEBACK_INVALIDATES:
    is: Times that a vector L1 was told to drop its lines, by a wave or by the command processor.
    per: CU_NUM, for those of one cache.
    high: Fences or acquiring atomics inside the kernel, after each of which it starts cold.
  TCP_TOTAL_WBINVL1_VOL:
    is: Times that a wave's instruction had the vector L1 drop its lines.
    per: SQ_WAVES, for those of one wave.
    high: Fences or acquiring atomics inside the kernel.
  TCP_TOTAL_*:
    is: $1 accesses that the address unit passed to the vector L1, after coalescing.
    per: TCP_TOTAL_ACCESSES, for their share.
    high: Much traffic of this kind, or addresses that do not coalesce.
  TCP_*_TCP_INVALIDATE_VOL:
    is: Times that the $1 had a vector L1 drop its volatile lines.
    per: CU_NUM, for those of one cache.
    high: Frequent fences, after each of which the cache starts cold.
  TCP_VOLATILE:
    is: Accesses to the vector L1 that were marked volatile.
    per: TCP_TOTAL_ACCESSES, for their share.
    high: Lines that a fence will drop.
  TCP_TCC_READ_REQ:
    is: Reads that missed in the vector L1 and went to the L2, one for each line.
    per: TCP_TOTAL_CACHE_ACCESSES, for the share of look-ups that needed the L2.
    high: Data that is used once, or more of it than the L1 holds.
    trap: A look-up that joins a miss already under way sends nothing.
  TCP_TCC_WRITE_REQ:
    is: Writes that the vector L1 passed through to the L2, of up to 64 bytes each.
    per: SQ_INSTS_VMEM_WR, for the requests of one store.
    high: Much data is written, or stores scatter.
    trap: The L1 is write-through, so every store is here, hit or miss.
  TCP_TCC_ATOMIC_*_RET_REQ:
    is: Atomics $1, passed from the vector L1 to the L2, which carries them out.
    per: SQ_WAVES, for those of one wave.
    high: Many atomics. Combine them within a wave or group first.
  TCP_TCC_READ_REQ_LATENCY:
    is: Cycles that the vector L1's reads, and its atomics that return a value, waited for the L2's
      answer, added up over the requests.
    per: TCP_TCC_READ_REQ plus TCP_TCC_ATOMIC_WITH_RET_REQ, for the mean latency as the L1 sees it.
    high: Requests miss in the L2, or queue on the way. TCC_EA0_RDREQ_LEVEL has the part beyond the L2.
    trap: Requests overlap, so the sum can far exceed the launch's cycles.
  TCP_TCC_WRITE_REQ_LATENCY:
    is: Cycles that the vector L1's writes, and its atomics that return nothing, waited for the L2's
      acknowledgement, added up over the requests.
    per: TCP_TCC_WRITE_REQ plus TCP_TCC_ATOMIC_WITHOUT_RET_REQ, for the mean latency.
    high: The L2 is slow to take writes, as when it must first write lines back. A wave feels it at a
      fence or at its end.
    trap: Requests overlap, so the sum can far exceed the launch's cycles.
  TCP_TCC_WRITE_REQ_HOLE_LATENCY:
    is: Cycles from the vector L1's writes and atomics to what AMD calls the L2's hole, added up over
      the requests.
    per: TCP_TCC_WRITE_REQ plus the L1's atomic requests, for the mean of one.
    high: Writes queue between the L1 and the L2.
    trap: AMD does not say what the hole is. TCP_TCC_WRITE_REQ_LATENCY has the whole round trip.
  TCP_TCC_*_*_REQ:
    is: The vector L1's $2 requests to the L2 for $1 memory.
    per: All of its $2 requests to the L2, for this kind of memory's share.
    high: The kernel's buffers are of this kind. Plain device memory is non-coherent cached, and the
      other kinds are slower.
  TCP_TAGRAM*_REQ:
    is: The vector L1's requests to the L2 whose lines belong to tag bank $1, of its four. The address
      decides the bank.
    per: The sum of the four banks' counters. An even spread gives each a quarter.
    high: If one bank has far more than its quarter, a stride maps the lanes to it, and look-ups cannot
      run side by side. Pad the rows.
    trap: AMD's list of counters calls these requests to the L2, and its profiler's manual calls them
      look-ups, so rely only on their spread.
  TCP_*_TAGCONFLICT_STALL_CYCLES TX_VMW_*_SETCONFLICT_STALL:
    is: Cycles that the cache nearest the shader lost because $1 look-ups wanted the same tags at once.
    per: Its working cycles, for the share of its time.
    high: A stride, often a power of two, that maps many lanes to one set. Pad the rows.
  TCP_TCP_LATENCY TX_VMW_VMW_LATENCY:
    is: Cycles from a memory instruction's entering the cache nearest the shader to its first result
      leaving, added up over the instructions.
    per: The instructions that entered, which is TCP_TA_TCP_STATE_READ on CDNA, for the mean latency of
      one. A plain copy on an MI350 gives about 270 cycles.
    high: Instructions miss, or wait behind others that did.
    trap: Instructions overlap, so the sum can far exceed the launch's cycles.
  TCP_TA_TCP_STATE_READ TX_VMW_VCA_REQ_STATE_READ:
    is: Vector memory instructions that entered the cache nearest the shader, counted once for each
      wave.
    per: Nothing. It is the divisor for that cache's latency.
    high: Many memory instructions.
  TCP_GATE_EN1 TX_VMW_GATE_EN1:
    is: Cycles in which the interface of the cache nearest the shader was clocked.
    per: Nothing. It is the divisor for the cycles in which its core was clocked.
    high: Only that the compute unit was awake for long.
  TCP_GATE_EN2 TX_VMW_GATE_EN2:
    is: Cycles in which the core of the cache nearest the shader was clocked, which is when it had work.
      These are its working cycles.
    per: The cycles in which its interface was clocked, for how busy it was. It is the divisor for its
      stalls.
    high: Memory instructions were under way throughout, waiting ones included.
  TCP_PENDING_STALL_CYCLES TX_VMW_GL1_PENDING_STALL:
    is: Cycles in which the cache nearest the shader stood still because a line that it needed was still
      on its way from the next level.
    per: Its working cycles, which are TCP_GATE_EN2 on CDNA, for the share of its time.
    high: The kernel waits on misses. A plain copy on an MI350 spends about 45% here, so that is normal
      for streaming.
    trap: It does not say whether the L2 or the memory behind it was slow. See the L2's hit rate.
  TCP_TCP_TA_ADDR_STALL_CYCLES:
    is: Cycles in which the vector L1 would not take the next address from the address unit.
    per: TCP_GATE_EN2, for the share of the L1's working time.
    high: The L1 is backed up, by misses, tag conflicts or translations. Its other stall counters say
      which.
    trap: It is the effect of other stalls, so adding it to them counts cycles twice.
  TCP_TCP_TA_DATA_STALL_CYCLES:
    is: Cycles in which the vector L1 would not take the data of a store or atomic from the address
      unit.
    per: TCP_GATE_EN2, for the share of the L1's working time.
    high: Stores come faster than the L1 can pass them on to the L2.
    trap: AMD's text says "Now Windowed", which may be a slip for "not". It is the effect of other
      stalls, so adding it to them counts cycles twice.
  TCP_TCP_TA_REQ_STALL TX_VMW_VMW_VCA_REQ_STALL:
    is: Cycles in which the cache nearest the shader would not take the next request from the address
      unit.
    per: Its working cycles, for the share of its time.
    high: That cache is backed up, mostly by misses.
  TCP_DATA_FIFO_STALL TX_VMW_DATA_FIFO_STALL:
    is: Cycles in which the cache nearest the shader held up requests because its queue for data was
      full.
    per: Its working cycles, for the share of its time.
    high: More data is under way than its path carries.
  TCP_TCR_TCP_STALL_CYCLES:
    is: Cycles in which the vector L1 had a request for the L2 and the router between them would not
      take it.
    per: TCP_GATE_EN2, for the share of the L1's working time.
    high: The L2 or the way to it is full. See whether one channel has most of the requests.
  TCP_GL1_TCP_BACK_PRESSURE TX_VMW_GL1_VMW_BACK_PRESSURE:
    is: Cycles in which the cache nearest the shader had a request for the GL1 and no credit to send it.
    per: Its working cycles, for the share of its time.
    high: The GL1 or what lies behind it is full.
  TCP_TCR_RDRET_STALL TX_VMW_GL1_VMW_RDRET_STALL*:
    is: Cycles in which a write into the cache nearest the shader had to give way to a line that was
      coming back from the next level.
    per: Its working cycles, which are TCP_GATE_EN2 on CDNA, for the share of its time.
    high: Many stores and many read misses at once, which contend for the cache's storage.
    trap: It is the write that waits here, and not the read.
  TCP_TD_TCP_STALL_CYCLES TX_VMW_VCD_DATA_CYCLE_STALL:
    is: Cycles in which the data return unit held up the cache nearest the shader.
    per: That cache's working cycles, for the share of its time.
    high: Hits deliver data faster than the registers take it.
  TCP_LFIFO_STALL_CYCLES TX_VMW_LFIFO_STALL*:
    is: Cycles in which the cache nearest the shader took nothing new because its latency queue, which
      holds the accesses that await their data, was full.
    per: Its working cycles, which are TCP_GATE_EN2 on CDNA, for the share of its time.
    high: As many accesses are in flight as it can track, so more waves will not hide more latency. Only
      fewer or faster misses help.
    trap: The TLB has a queue of like name, which TCP_UTCL1_LFIFO_FULL covers on CDNA.
  TCP_RFIFO_STALL_CYCLES TX_VMW_MEM_REQ_FIFO_STALL:
    is: Cycles in which the cache nearest the shader stood still because its queue of requests for the
      next level was full.
    per: Its working cycles, which are TCP_GATE_EN2 on CDNA, for the share of its time.
    high: Misses and stores arise faster than they can be sent. Coalesced accesses need fewer requests.
    trap: Stores fill this queue too, since the cache is write-through.
  TCP_GL1_REQ_READ_*B TX_VMW_GL1_REQ_READ_*B:
    is: Reads of $1 bytes that the cache nearest the shader sent to the GL1.
    per: All of its reads to the GL1, for their share.
    high: Misses of this size.
  TX_VMW_GL1_REQ_ATOMIC_*_RET:
    is: Atomics $1, sent from the cache nearest the shader to the GL1.
    per: SQ_WAVES, for those of one wave.
    high: Many atomics. Combine them within a wave or group first.
  TCP_GL1_REQ_* TX_VMW_GL1_REQ_*:
    is: $1 requests that the cache nearest the shader sent to the GL1.
    per: That cache's look-ups, for the share that went further.
    high: Traffic that this small cache does not keep.

  # Its TLB
  TCP_UTCL1_REQUEST TX_VMW_UTCL0_REQUEST:
    is: Address translations that the vector cache asked of its first-level TLB.
    per: Nothing. It is the divisor for that TLB's hits, misses and stalls.
    high: Many memory accesses.
  TCP_UTCL1_TRANSLATION_HIT TX_VMW_UTCL0_TRANSLATION_HIT:
    is: Address translations that the vector cache's first-level TLB held.
    per: The translations asked for, for the hit rate.
    high: The kernel stays within few pages at a time, which is the usual case.
  TCP_UTCL1_TRANSLATION_MISS TX_VMW_UTCL0_TRANSLATION_MISS:
    is: Address translations that the vector cache's first-level TLB had to fetch from the next.
    per: The translations asked for, for the miss rate.
    high: Accesses jump among many pages. Sort or tile them, or use fewer and larger allocations.
  TCP_UTCL1_TRANSLATION_MISS_UNDER_MISS TX_VMW_UTCL0_MISS_UNDER_MISS:
    is: Misses in the first-level TLB for a page that an earlier miss was already fetching. They wait
      for that answer.
    per: The translations asked for, which are TCP_UTCL1_REQUEST on CDNA, for their share.
    high: Many waves reach a new page together. Beside few first misses it means slow translations, and
      not a TLB that is too small.
    trap: They are not further pages, so do not take them for the number of pages touched.
  TCP_UTCL1_PERMISSION_MISS TX_VMW_UTCL0_PERMISSION_MISS:
    is: Address translations that missed because the entry lacked the right for that access.
    per: The translations asked for. It should be 0.
    high: Pages whose rights change while the kernel runs.
    trap: AMD says that it is unused on most CDNA set-ups.
  TCP_UTCL1_SERIALIZATION_STALL:
    is: Stalls of the first-level TLB because it had to take translation requests one after another.
    per: TCP_UTCL1_REQUEST, for the stalls of one translation.
    high: Translations hold up the L1. See TCP_UTCL1_TRANSLATION_MISS for whether accesses span too many
      pages.
    trap: AMD does not say when requests must be serialised, or whether it counts cycles or occasions.
  TCP_UTCL1_THRASHING_STALL TX_VMW_UTCL0_STALL_THRASHING_STALL:
    is: Stalls that the first-level TLB makes to guard against thrashing, in which entries are replaced
      before they have been used.
    per: The translations asked for, which are TCP_UTCL1_REQUEST on CDNA, for the stalls of one.
    high: The waves of a compute unit use more pages at once than the TLB holds. Sort or tile the
      accesses.
    trap: For CDNA, AMD calls it a rough estimate. It is wrong when the TLB's two probes stall together,
      and misses more with MECO on.
  TCP_UTCL1_STALL_INFLIGHT_MAX TX_VMW_UTCL0_STALL_INFLIGHT_MAX:
    is: Stalls of the first-level TLB because its count of accesses in flight had reached its limit.
    per: The translations asked for, which are TCP_UTCL1_REQUEST on CDNA, for the stalls of one.
    high: Very many accesses are under way at once, so the cause is more likely slow memory than missing
      translations.
    trap: AMD's profiler shows it as "Cache Full Stall", although the TLB's entries are not what ran
      out.
  TCP_UTCL1_STALL_LRU_INFLIGHT:
    is: Stalls of the first-level TLB because the entry that it would replace next still had accesses in
      flight.
    per: TCP_UTCL1_TRANSLATION_MISS, for the stalls of one miss.
    high: New pages come faster than the accesses to old ones finish, as with a gather over a large
      buffer.
    trap: It arises only on a miss, so read it beside the misses.
  TCP_UTCL1_STALL_MULTI_MISS TX_VMW_UTCL0_STALL_MULTI_MISS:
    is: Stalls of the first-level TLB because several requests missed at once and had to take turns.
    per: That TLB's misses, which are TCP_UTCL1_TRANSLATION_MISS on CDNA, for the stalls of one.
    high: The lanes of one instruction touch several new pages, as with a stride of a page or more.
    trap: It arises only on misses, so read it beside them.
  TCP_UTCL1_LFIFO_FULL TX_VMW_UTCL0_LFIFO_FULL:
    is: Cycles in which the first-level TLB's latency queue, which holds requests while the next level
      answers a miss, was full.
    per: The vector cache's working cycles, which are TCP_GATE_EN2 on CDNA, for the share of its time.
    high: Misses are too many or too slow to be hidden, so translation holds up the cache.
    trap: The vector cache has a queue of like name for data, which is another counter.
  TCP_UTCL1_STALL_LFIFO_*_RES TX_VMW_UTCL0_STALL_LFIFO_*_RES:
    is: Stalls of the first-level TLB because the request at the head of its latency queue still had no
      translation.
    per: That TLB's misses, which are TCP_UTCL1_TRANSLATION_MISS on CDNA, for the stalls of one.
    high: The next level is slow to answer, as when it must walk the page tables.
    trap: On gfx950 the names with NO_RES and NOT_RES are one event, and each takes a pass of its own.
  TCP_UTCL1_STALL_UTCL2_REQ_OUT_OF_CREDITS TX_VMW_UTCL0_STALL_UTCL1_REQ_OUT_OF_CREDITS:
    is: Stalls of the first-level TLB because it had a miss for the next level and no credit to send it.
    per: That TLB's misses, which are TCP_UTCL1_TRANSLATION_MISS on CDNA, for the stalls of one.
    high: The next level of TLB, which many compute units share, is the limit. Touch fewer pages at a
      time.
    trap: Other compute units' misses slow that level too.
  TCP_CLIENT_UTCL1_INFLIGHT:
    is: Address translations in flight between the vector L1 and its first-level TLB, added up each
      cycle.
    per: TCP_UTCL1_REQUEST, for the mean cycles of one translation, or TCP_GATE_EN2 for the mean number
      in flight.
    high: Translations are slow, mostly through misses.
    trap: It is a sum over time, and not a number of requests.
  TX_VMW_UTCL0_UTCL1_INFLIGHT:
    is: Requests in flight from the first-level TLB to the next, added up.
    per: TX_VMW_UTCL0_TRANSLATION_MISS, for the cost of one miss.
    high: The next level is slow to answer.

  # RDNA's GL1
  GL1*_CYCLE:
    is: Cycles of the clock of the $B, whether it had work or not.
    per: Nothing. It is the divisor for $B_BUSY.
    high: Only that counting went on for long.
  GL1*_BUSY:
    is: Cycles in which the $B had a request to work on.
    per: $B_CYCLE, for how busy it was.
    high: Much traffic leaves the caches nearest the shaders.
  GL1C_STARVE:
    is: Cycles in which the GL1 had no request.
    per: GL1C_CYCLE, for the share of the time.
    high: Little traffic gets past the caches nearest the shaders.
  GL1C_GL2_REQ_*_LATENCY GL1C_GL2_REQ_*_LEVEL:
    is: Cycles that the GL1's $1 requests waited for the L2, added up over the requests.
    per: The number of those requests, for the mean latency.
    high: Requests miss in the L2, or queue on the way.
  GL1C_GL2_REQ_*_*B:
    is: $1 requests of $2 bytes from the GL1 to the L2.
    per: GL1C_GL2_REQ_%1, for their share.
    high: Traffic of this size. Many small requests mean scattered accesses.
  GL1C_GL2_REQ_*:
    is: $1 requests of any size from the GL1 to the L2.
    per: GL1C_REQ_%1, for the share that went further.
    high: Traffic that the GL1 does not keep. It keeps no writes.
  GL1C_REQ:
    is: Requests of all kinds that reached the GL1.
    per: Nothing. It is the divisor for GL1C_REQ_MISS.
    high: Many misses and stores in the caches nearest the shaders.
  GL1C_REQ_MISS:
    is: Requests that did not find their line in the GL1.
    per: GL1C_REQ, for the miss rate.
    high: Data that the compute units of a shader array do not share.
  GL1C_REQ_*:
    is: $1 requests that reached the GL1.
    per: GL1C_REQ, for their share.
    high: Much traffic of this kind gets past the caches nearest the shaders.
  GL1C_STALL_GL2_GL1:
    is: Cycles in which the GL1 waited for the L2 to take a request.
    per: GL1C_CYCLE, for the share of the time.
    high: The L2 or the memory behind it is the limit.
  GL1C_STALL_LFIFO_FULL:
    is: Cycles in which the GL1's queue of requests that await their data was full.
    per: GL1C_CYCLE, for the share of the time.
    high: As many misses are in flight as it can track.
