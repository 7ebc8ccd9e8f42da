# From the queues to the waves: the command processor, the wave launcher, and the chip's clocks.
vendor: amd
entries:
  # The command processor
  CPC_ALWAYS_COUNT:
    is: Cycles of the compute command processor's clock while the counters ran, whether it had work or
      not.
    per: Nothing. It is the divisor that turns the other CPC counts of cycles into shares of the time.
    high: Only that counting went on for long. It includes starting and ending the launch.
  CPC_GD_BUSY:
    is: Cycles in which the dispatch controller (ADC) was walking through a launch and handing out its
      work groups.
    per: CPC_ALWAYS_COUNT, for the share of the time in which groups were still to be handed out.
    high: A launch with more groups than the chip holds at once, which is normal. See CPC_TG_SEND for
      whether the controller was sending or waiting.
    trap: Cycles in which it waited for a shader engine to have room are busy cycles too.
  CPC_TG_SEND:
    is: Work groups that the dispatch controller (ADC) sent to the wave launchers. Summed over the dies
      it is the launch's number of groups.
    per: CPC_GD_BUSY, for groups sent in a busy cycle, which AMD's profiler calls the ADC's utilisation.
    high: Many small groups. If the ratio is high too, the groups end as fast as they can be sent, and
      more work for each would help.
  CPC_ADC_DISPATCH_ALLOC_DONE:
    is: Times that the dispatch controller (ADC) finished the allocation for a launch.
    per: The number of dies, since each has a controller that sees the launch.
    high: Many launches while the counters ran. It says nothing of their size.
  CPC_ADC_VALID_CHUNK_END:
    is: Times that a die's dispatch controller (ADC) came to the end of one of its own chunks, which are
      the runs of work groups in which a launch is shared out among the dies.
    per: Nothing. CPC_TG_SEND over this is the number of groups in a chunk.
    high: A launch of many groups, shared out in small chunks.
    trap: It counts only while several dies work as one GPU, so not in CPX mode.
  CPC_ADC_VALID_CHUNK_NOT_AVAIL:
    is: Cycles in which a die's dispatch controller (ADC) was walking through a launch and had no chunk
      of work groups of its own to hand out.
    per: CPC_GD_BUSY, for the share of the controller's time.
    high: A die that is not being fed. Compare the instances, since a launch of few groups leaves some
      dies out.
    trap: It counts only while several dies work as one GPU, so not in CPX mode.
  CPC_WALK_NEXT_CHUNK:
    is: Steps that a die's dispatch controller (ADC) took through a launch's work groups to reach the
      next chunk that is its own.
    per: CPC_ADC_VALID_CHUNK_END, for the steps taken for each chunk.
    high: A launch of many groups, most of which belong to other dies.
    trap: It counts only while several dies work as one GPU, so not in CPX mode.
  CPC_STALLED_BY_SE*_SPI:
    is: Cycles in which the dispatch controller (ADC) had a work group to send and the wave launcher of
      shader engine $1 would not take it.
    per: CPC_GD_BUSY, for the share of the controller's time.
    high: That engine is full, which is normal for a large launch. If one engine stands out from the
      others, its groups run longer. The counters that end in FULL_CSN say which resource ran out.
    trap: The engines are numbered within a die, so the sum covers engine $1 of every die.
  CPC_SYNC_FIFO_FULL:
    is: Times that the queue of sync requests, by which the dies' command processors keep in step,
      became full.
    per: CPC_SYNC_WRREQ_FIFO_BUSY, as AMD's profiler does for its rate of a full queue.
    high: Requests arise faster than the CANE bus carries them away. A plain copy reads 0.
    trap: It counts occasions. CPC_SYNC_FIFO_FULL_LEVEL has how long they lasted.
  CPC_SYNC_FIFO_FULL_LEVEL:
    is: Cycles for which the queue of sync requests, by which the dies' command processors keep in step,
      stayed full.
    per: CPC_SYNC_FIFO_FULL, for the length of one such spell, or CPC_ALWAYS_COUNT for the share of the
      time.
    high: The dies wait for each other's messages. See CPC_CANE_STALL for whether the bus is the cause.
    trap: Despite its name it is a count of cycles, and needs no accumulator.
  CPC_SYNC_WRREQ_FIFO_BUSY:
    is: Cycles in which at least one sync request for the other dies was queued and not yet sent.
    per: CPC_ALWAYS_COUNT, for the share of the time.
    high: Many launches or other packets on which the dies must agree, or a stalled CANE bus. One launch
      of a plain copy takes a few cycles.
  CPC_CANE_BUSY:
    is: Cycles in which sync requests between the dies' command processors were in flight on the CANE
      bus.
    per: CPC_ALWAYS_COUNT, for the share of the time.
    high: Time spent keeping the dies in step, which weighs on short launches.
    trap: The kernel's own data does not travel on this bus.
  CPC_CANE_STALL:
    is: Cycles in which a command processor had a sync request for the other dies and the CANE bus would
      not take it.
    per: CPC_CANE_BUSY, for the share of the bus's busy time.
    high: The dies contend for the bus. It delays starting and ending launches, and not the waves that
      run.
    trap: The kernel's own data does not travel on this bus.
  CPC_LTE_ALL:
    is: Counts a signal of the sync counters by which the dies keep in step, which AMD calls LteAll and
      does not define. Only the leading die acts on it.
    per: Nothing is documented.
    high: Nothing that a kernel's author can act on.
    trap: Look at single instances, since the sum mixes the leading die with those on which it means
      nothing.
  CP*_CP*_STAT_BUSY:
    is: Cycles in which the CP%1 had work.
    per: Itself plus CP%1_CP%1_STAT_IDLE, for the share of the time.
    high: Little by itself, since it is busy for as long as a launch lasts. See CP%1_CP%1_STAT_STALL.
  CP*_CP*_STAT_IDLE:
    is: Cycles in which the CP%1 had nothing to do.
    per: Itself plus CP%1_CP%1_STAT_BUSY, for the share of the time.
    high: The queues were empty, so the host was not keeping the GPU fed.
  CP*_CP*_STAT_STALL:
    is: Cycles in which the CP%1 had work and could not go on, for any reason.
    per: CP%1_CP%1_STAT_BUSY, for the share of its busy time.
    high: It waits for memory, an address translation or the unit after it. This matters for very short
      launches.
  CP*_CP*_*IU_BUSY:
    is: Cycles in which the CP%1's link to the $3 was at work.
    per: Itself plus the like count of idle cycles, for the share of the time.
    high: The command processor reads or writes much memory of its own, such as packets and signals.
  CP*_CP*_*IU_IDLE:
    is: Cycles in which the CP%1's link to the $3 had nothing to do.
    per: Itself plus the like count of busy cycles, for the share of the time.
    high: The usual case. Commands make little traffic.
  CP*_CP*_*IU_STALL:
    is: Cycles in which the CP%1's link to the $3 had a request and could not go on.
    per: CP%1_CP%1_%3IU_BUSY, for the share of the link's busy time.
    high: Packets or signals lie in memory that is slow to reach or to translate.
  CP*_*UTCL1_STALL_ON_TRANSLATION:
    is: Cycles in which the CP%1 waited for an address translation, or for a retry of one.
    per: CP%1_CP%1_STAT_BUSY, for the share of its busy time.
    high: Queues, arguments or signals lie on pages that the TLB does not hold.
  CPC_ME1_BUSY_FOR_PACKET_DECODE:
    is: Cycles that the compute command processor spent decoding packets.
    per: CPC_CPC_STAT_BUSY, for the share of its busy time.
    high: The launch is so short that its commands cost as much as its work. Fuse kernels.
  CPC_ME1_DC0_SPI_BUSY:
    is: Cycles that the compute command processor spent handing work groups to the wave launcher.
    per: CPC_CPC_STAT_BUSY, for the share of its busy time.
    high: A launch with more groups than the chip holds at once, which is normal.
  CPC_ME1_STALL_WAIT_ON_MEM_*:
    is: Cycles in which the compute command processor waited for a memory $1 of its own.
    per: CPC_CPC_STAT_BUSY, for the share of its busy time.
    high: Memory latency slows the handling of commands, which weighs on short launches.
  CPC_ME1_STALL_ON_DATA_FROM_ROQ:
    is: Cycles in which the compute command processor waited for the queue that brings it packets.
    per: CPC_CPC_STAT_BUSY, for the share of its busy time.
    high: Packets are fetched more slowly than they are carried out.
  CPC_ME1_STALL_WAIT_ON_RCIU_READY:
    is: Cycles in which the compute command processor waited for its link to the chip's control
      registers.
    per: CPC_CPC_STAT_BUSY, for the share of its busy time.
    high: Setting up launches takes a large part of its time.
  CPC_MEC_INSTR_CACHE_HIT:
    is: Fetches of the compute command processor's own firmware that hit in its instruction cache.
    per: Itself plus CPC_MEC_INSTR_CACHE_MISS, for the hit rate.
    high: Many commands. It has nothing to do with a kernel's code.
  CPC_MEC_INSTR_CACHE_MISS:
    is: Fetches of the compute command processor's own firmware that missed in its instruction cache.
    per: Itself plus CPC_MEC_INSTR_CACHE_HIT, for the miss rate.
    high: Commands are handled more slowly. It has nothing to do with a kernel's code.
  CPC_GCRIU_BUSY:
    is: Cycles in which the compute command processor's link for flushing and invalidating caches was at
      work.
    per: CPC_ALWAYS_COUNT, for the share of the time.
    high: Frequent cache flushes, as fences between short launches make.
  CPC_TCIU_*_REQUEST_SENT:
    is: The compute command processor's own $1 requests to the L2.
    per: The number of launches.
    high: Many packets and signals. A kernel's data is not among them.
  CPC_GUS_*_REQUEST_SENT:
    is: The compute command processor's own $1 requests on its direct path to memory.
    per: The number of launches.
    high: Many packets and signals. A kernel's data is not among them.

  # The wave launcher
  SPI_CSC_WAVE_CNT_BUSY:
    is: Cycles in which a shader engine's wave launcher had at least one compute wave in flight from any
      pipe.
    per: GRBM_GUI_ACTIVE_max times SE_NUM, for the share of the launch in which an engine had work.
    high: Every engine had work throughout, which is good. A low value means too few groups, a long
      tail, or a launch so short that starting it takes most of the time.
    trap: One wave counts as much as a full engine. AMD's profiler also divides by the 4 pipes, so its
      figure is a quarter of this.
  SPI_CSQ_P*_Q*_OCCUPANCY:
    is: Waves in flight from hardware queue $2 of pipe $1, added up each cycle.
    per: SPI_CS%1_BUSY, for the mean number of this queue's waves in a shader engine while the pipe had
      work.
    high: This queue held many wave slots for long. Set beside the other queues, it shows how streams
      shared the chip.
    trap: The driver chooses the pipe and queue of a stream, so 31 of these 32 counters read 0 for one
      stream. SPI_CSQ_P%1_OCCUPANCY has the whole pipe.
  SPI_CSQ_P*_OCCUPANCY:
    is: Waves in flight from all eight hardware queues of pipe $1, added up each cycle.
    per: SPI_CS%1_BUSY, for the mean number of waves in a shader engine while the pipe had work.
    high: High occupancy, or a long launch. On a plain copy it is close to 4 times SQ_WAVE_CYCLES.
    trap: It is a sum over time, and not a percentage.
  SPI_CSN_BUSY:
    is: Cycles in which a shader engine had compute waves in flight from the chosen pipe.
    per: GRBM_GUI_ACTIVE_max times SE_NUM, for the share of the launch in which an engine had work.
    high: Every engine had work throughout, which is good.
  SPI_CSN_WINDOW_VALID:
    is: Cycles in which the wave launcher's counting window was open.
    per: Nothing. It is the divisor for SPI_CSN_BUSY.
    high: Only that counting went on for long.
  SPI_CSN_NUM_THREADGROUPS:
    is: Work groups that the wave launchers started for the chosen pipe.
    per: Nothing. SPI_CSN_WAVE over this is the number of waves in a group.
    high: A launch of many groups. Uneven instances mean that the engines got unequal shares.
  SPI_CSN_WAVE:
    is: Compute waves that the wave launchers started for the chosen pipe.
    per: SPI_CSN_NUM_THREADGROUPS, for the waves in a group.
    high: A large launch.
  SPI_CS*_BUSY:
    is: Cycles in which a shader engine had waves from pipe $1 in flight, being set up or running.
    per: GRBM_GUI_ACTIVE_max times SE_NUM, for the share of the launch in which an engine had work from
      this pipe.
    high: Every engine had work throughout, which is good. A low value on the pipe in use means too few
      groups or a long tail.
  SPI_CS*_WINDOW_VALID:
    is: Cycles in which the wave launcher's counting window was open for pipe $1, from the event that
      starts the counters.
    per: Nothing. It is the divisor that turns SPI_CS%1_BUSY into a share of the counted time.
    high: Only that counting went on for long. It does not mean that the pipe had work.
  SPI_CS*_NUM_THREADGROUPS:
    is: Work groups that the wave launchers started for pipe $1. Over all pipes it is the launch's
      number of groups.
    per: Nothing. SPI_CS%1_WAVE over this is the number of waves in a group.
    high: A launch of many groups. Uneven instances mean that the shader engines got unequal shares.
  SPI_CS*_CRAWLER_STALL:
    is: Cycles in which the queue that keeps the waves and events of pipe $1 in their order was full, so
      that no more could enter.
    per: GRBM_SPI_BUSY_max times SE_NUM, for the share of the wave launchers' busy time.
    high: The launcher's own bookkeeping holds work back, and not a lack of registers or shared memory.
      A plain copy reads 0.
  SPI_CS*_EVENT_WAVE:
    is: Waves and events that passed through pipe $1. Events are the control messages that travel in
      order with the waves, such as the one that starts the counters.
    per: Nothing. Take SPI_CS%1_WAVE from it for the events alone.
    high: Mostly a large launch, since waves far outnumber events.
  SPI_CS*_WAVE:
    is: Waves that the wave launchers started for pipe $1. Over all pipes it should equal SQ_WAVES.
    per: SPI_CS%1_NUM_THREADGROUPS, for the waves in a group.
    high: A large launch. More than the launch's shape gives means that other work was counted.
  SPI_BUSY:
    is: Cycles in which a shader engine's wave launcher had work.
    per: GRBM_GUI_ACTIVE_max times SE_NUM, for the share of the launch.
    high: Waves were in flight throughout, which is normal.
  SPI_RA_REQ_NO_ALLOC:
    is: Turns of the wave launcher's allocator in which something asked for room and nothing was placed.
    per: GRBM_SPI_BUSY_max times SE_NUM. One pipe gets every fourth turn, so expect 25% at most.
    high: Work waits at the launcher. SPI_RA_RES_STALL_CSN says whether full compute units are the
      cause.
  SPI_RA_REQ_NO_ALLOC_CSN:
    is: Turns of the wave launcher's allocator in which a compute group asked for room and none was
      placed.
    per: GRBM_SPI_BUSY_max times SE_NUM. One pipe gets every fourth turn, so expect 25% at most.
    high: Work waits at the launcher. SPI_RA_RES_STALL_CSN says whether full compute units are the
      cause.
  SPI_RA_RES_STALL_CSN:
    is: Turns of the wave launcher's allocator in which a compute group fitted on no compute unit.
    per: GRBM_SPI_BUSY_max times SE_NUM. One pipe gets every fourth turn, so expect 25% at most.
    high: The chip is as full as this kernel can make it. The counters that end in FULL_CSN say which
      resource set the limit.
  SPI_RA_TMP_STALL_CSN:
    is: Cycles in which a compute wave could not start for want of scratch memory.
    per: GRBM_SPI_BUSY_max times SE_NUM, for the share of the wave launchers' busy time.
    high: Spilled registers or private arrays limit occupancy.
  SPI_RA_WVLIM_STALL_CSN:
    is: Cycles in which a compute wave could not start because of the launcher's limit on waves.
    per: GRBM_GUI_ACTIVE_max times CU_NUM.
    high: A limit was set for the queue. AMD expects 0 from MI200 on.
  SPI_RA_TGLIM_CU_FULL_CSN:
    is: Cycles in which a group waited because every compute unit had as many work groups as it may.
    per: GRBM_GUI_ACTIVE_max times CU_NUM.
    high: Groups are too small to fill a compute unit. AMD expects 0 from MI200 on.
  SPI_RA_*_SIMD_FULL_CSN:
    is: SIMDs that lacked $1 for the next wave, added up over the turns in which it fitted nowhere.
    per: GRBM_GUI_ACTIVE_max times CU_NUM, as AMD's profiler does.
    high: Occupancy is limited by $1. Compare it with the other counters that end in FULL_CSN.
    trap: It counts only while groups are waiting, so a launch that fits the chip at once reads 0.
  SPI_RA_*_CU_FULL_CSN:
    is: Compute units that lacked $1 for the next group, added up over the turns in which it fitted
      nowhere.
    per: GRBM_GUI_ACTIVE_max times CU_NUM, as AMD's profiler does.
    high: Occupancy is limited by $1. Compare it with the other counters that end in FULL_CSN.
    trap: It counts only while groups are waiting, so a launch that fits the chip at once reads 0.
  SPI_SWC_CS*_WR:
    is: The time that the wave launcher took to fill new waves' scalar registers with their arguments
      and group numbers. On gfx9 chips the unit is four cycles.
    per: SQ_WAVES, for the cost of starting one wave.
    high: Many short waves, whose start costs much of their life.
  SPI_VWC_CS*_WR:
    is: The time that the wave launcher took to fill new waves' vector registers with their thread
      numbers, in units of four cycles.
    per: SQ_WAVES, for the cost of starting one wave.
    high: Many short waves, whose start costs much of their life.
  SPI_VWC*_VDATA_VALID_WR:
    is: Cycles in which bus $1, of the wave launcher's two, wrote the first values of new waves' vector
      registers, which are their thread numbers.
    per: SQ_WAVES, after adding the other bus, for the cycles that starting one wave costs. A copy in
      one dimension takes 4.
    high: Many short waves, whose start costs much of their life. Give each thread more work.
    trap: Each bus carries a part of the waves, so one alone reads about half.

  # Clocks
  GRBM_COUNT GRBMA_COUNT GRBMH_COUNT:
    is: Clock cycles while the counters ran, whether the GPU had work or not.
    per: The launch's time, for the clock rate. It is the divisor for GRBM_GUI_ACTIVE.
    high: A long launch. It can never be 0, so 0 means that the counters were stopped.
  GRBM_GUI_ACTIVE:
    is: Clock cycles in which the GPU was at work on anything. Most of AMD's percentages have this as
      their time.
    per: GRBM_COUNT, for the share of the counted time.
    high: A long launch.
    trap: It includes starting and ending the launch and the counters, so shares of it read low for a
      launch of a few microseconds.
  GRBM*_*_BUSY:
    is: Cycles in which the $2 was busy anywhere on the die.
    per: GRBM_GUI_ACTIVE, for the share of the active time.
    high: The unit was in use throughout, which does not mean that it was full.
    trap: One busy copy of the unit counts as much as all of them.
