# The L2, which is TCC on CDNA and GL2C on RDNA, and the way from it to memory.
vendor: amd
entries:
  # Requests that reach the L2
  TCC_HIT GL2C_HIT:
    is: Look-ups that found their line in the L2, or found it already on its way from memory.
    per: Itself plus $B_MISS, for the hit rate.
    high: Data is used again while the L2 still holds it, which is good unless the L1 could have kept
      it.
  TCC_MISS GL2C_MISS:
    is: Look-ups that did not find their line in the L2. An uncached read is a miss.
    per: Itself plus $B_HIT, for the miss rate.
    high: Data that is used once, or more of it than the L2 holds.
    trap: A write that misses need not read memory, so misses do not give the bytes read.
  TCC_REQ GL2C_REQ:
    is: Requests of all kinds that the L2's tags worked on.
    per: $B_CYCLE, for the load on a channel.
    high: Much traffic gets past the L1. If one instance stands out, a stride maps the accesses to one
      channel.
    trap: It can exceed the requests that arrived, since the L2 makes some of its own.
  TCC_READ GL2C_READ:
    is: Reads that any unit asked of the L2, instruction fetches among them.
    per: $B_REQ, for their share.
    high: Many reads miss in the caches before it.
  TCC_WRITE GL2C_WRITE:
    is: Writes that any unit sent to the L2.
    per: $B_REQ, for their share.
    high: Much data is written, or stores scatter.
  TCC_ATOMIC GL2C_ATOMIC:
    is: Atomic requests to the L2, with or without a returned value.
    per: $B_REQ, for their share.
    high: Many atomics. If one instance has most of them, they meet on one address.
  TCC_*_SECTORS GL2C_*_SECTORS:
    is: The data that $1 requests to the L2 covered, in sectors of 32 bytes.
    per: The launch's time, after multiplying by 32, for the L2's $1 bandwidth. Over $B_%1 it is the
      size of a request.
    high: Much $1 traffic between the L1 and the L2. Far more than the kernel's data means that it is
      moved repeatedly, or that lanes use little of each sector.
    trap: It is traffic at the L2, hits included, and not traffic to memory.
  GL2C_COMPRESSED_READ_96_REQ:
    is: Reads of compressed data from the L2 that were of 96 bytes.
    per: GL2C_READ, for their share.
    high: Compressed surfaces, which compute kernels seldom have.
  GL2C_*_*_REQ:
    is: $1 requests of $2 bytes to the L2.
    per: GL2C_%1, for their share.
    high: Traffic of this size. Many small requests mean scattered accesses.
  TCC_STREAMING_REQ GL2C_STREAM_REQ:
    is: Requests to the L2 that were marked as streaming, as non-temporal loads and stores are.
    per: $B_REQ, for their share.
    high: The kernel asks that its data not be kept, so expect few hits.
  TCC_BYPASS_REQ GL2C_BYPASS_REQ:
    is: Requests that went around the L2's storage and straight on to memory, counted at its tags.
    per: $B_REQ, for their share.
    high: Buffers of a kind that is not cached, for which each access pays the full latency of memory.
    trap: No change to the order of the accesses will make them hit.
  TCC_IB_REQ GL2C_IB_REQ:
    is: Requests as they arrived at the L2's input buffer from the compute units and other clients,
      before any look-up.
    per: $B_CYCLE, for the demand on a channel.
    high: Much traffic gets past the L1. If one instance stands out, a stride maps the accesses to one
      channel.
    trap: $B_REQ is counted later, at the tags, and may be higher.
  TCC_IB_STALL GL2C_IB_STALL:
    is: Cycles in which the L2's input buffer had a request and the rest of the channel would not take
      it.
    per: $B_BUSY, for the share of the channel's busy time.
    high: The channel is backed up. $B_LATENCY_FIFO_FULL, $B_SRC_FIFO_FULL and $B_TAG_STALL say where.
    trap: It is the effect of those stalls, so adding it to them counts cycles twice.
  TCC_CLIENT*_REQ:
    is: Cycles in which client $1 sent this channel of the L2 a request.
    per: TCC_REQ, for that client's share.
    high: That client makes much of the traffic.
    trap: AMD does not say which unit has which number.
  TCC_*_REQ GL2C_*_REQ:
    is: Requests to the L2 for $1 memory.
    per: $B_REQ, for this kind of memory's share.
    high: The kernel's buffers are of this kind. Plain device memory is non-coherent cached, and the
      other kinds are slower.
  TCC_TAG_STALL GL2C_TAG_STALL:
    is: Cycles in which the L2's tag look-up stood still, for any reason.
    per: $B_BUSY, for the share of the channel's busy time.
    high: The channel waits for room or for memory. See the stalls of its link to memory.
    trap: Probes stall it in several places, so AMD says that the total is not exact.
  TCC_LATENCY_FIFO_FULL GL2C_LATENCY_FIFO_FULL:
    is: Cycles in which a channel's latency queue, which holds the requests that await their data, was
      full.
    per: $B_BUSY, for the share of the channel's busy time.
    high: As many misses are in flight as the channel can track, so memory is the limit and more waves
      will not help.
    trap: A sum hides one full channel among idle ones, so look at _max too.
  TCC_SRC_FIFO_FULL GL2C_SRC_FIFO_FULL:
    is: Cycles in which a channel's source queue was expected to be full. AMD's profiler calls it the
      queue for write data.
    per: $B_BUSY, for the share of the channel's busy time.
    high: Stores and atomics bring data faster than the channel takes it in.
    trap: It is the input buffer's forecast, and is not measured at the queue itself.
  TCC_BUSY GL2C_BUSY:
    is: Cycles in which a channel of the L2 had a request pending.
    per: $B_CYCLE, for how busy it was. It is the divisor for the L2's stalls.
    high: Requests were under way throughout.
    trap: A request that only waits for memory keeps it busy, so 100% does not mean full bandwidth.
  TCC_CYCLE GL2C_CYCLE:
    is: Cycles of the L2's clock, counted in each channel.
    per: Nothing. It is the divisor for $B_BUSY and $B_REQ.
    high: Only that counting went on for long.
  TCA_BUSY GL2A_BUSY GLARBC_BUSY CHA_BUSY:
    is: Cycles in which the arbiter $B had a request pending.
    per: $B_CYCLE, for how busy it was.
    high: Requests were under way through it throughout.
  TCA_CYCLE GL2A_CYCLE GLARBC_CYCLE CHA_CYCLE:
    is: Cycles of the clock of the arbiter $B.
    per: Nothing. It is the divisor for $B_BUSY.
    high: Only that counting went on for long.
  CHC_REQ_READ:
    is: Read requests of any size at the block CHC.
    per: Nothing. It is the divisor for its counters by size.
    high: Much reading by that block's clients, which AMD does not name.
  CHC_REQ_READ_*B:
    is: Read requests of $1 bytes at the block CHC.
    per: CHC_REQ_READ, for their share.
    high: Much reading by that block's clients, which AMD does not name.
  GL2C_BUBBLE:
    is: Requests that the L2 sent to its arbiter as what AMD calls bubbles.
    per: GL2C_REQ.
    high: Nothing that AMD documents.
    trap: It is not the count of 128-byte reads that TCC_BUBBLE is.

  # Lines that leave it
  TCC_WRITEBACK GL2C_WRITEBACK:
    is: Lines that the L2 wrote back to memory, for any reason.
    per: $B_WRITE, for the share of writes that reached memory.
    high: Much written data, or fences that flush it.
  TCC_NORMAL_WRITEBACK GL2C_NORMAL_WRITEBACK:
    is: Lines that the L2 wrote back of its own accord, as when it needs their room.
    per: $B_WRITEBACK, for their share.
    high: More is written than the L2 holds.
  TCC_NORMAL_EVICT GL2C_NORMAL_EVICT:
    is: Lines that the L2 dropped to make room.
    per: $B_MISS, for the share of misses that cost another line.
    high: The kernel's data is larger than the L2. Tile it, if it is used more than once.
  TCC_ALL_TC_OP_WB_WRITEBACK GL2C_ALL_GCR_WB_WRITEBACK:
    is: Lines that the L2 wrote back because it was told to flush.
    per: $B_WRITEBACK, for their share.
    high: Fences of system scope, in the kernel or at its end.
  TCC_ALL_TC_OP_INV_EVICT GL2C_ALL_GCR_INV_EVICT:
    is: Lines that the L2 dropped because it was told to invalidate.
    per: $B_MISS, for the misses that this may explain.
    high: Fences of system scope, after which data must be read again.
  TCC_PROBE:
    is: Coherence probes that the L2 received.
    per: TCC_REQ, for their weight beside the requests.
    high: The host or another GPU writes memory that this one caches.
  TCC_PROBE_ALL:
    is: Coherence probes from outside that were for the whole L2.
    per: TCC_PROBE, for their share.
    high: The host or another GPU writes memory that this one caches.
  TCC_PROBE_EVICT:
    is: Lines that the L2 dropped for a coherence probe.
    per: TCC_PROBE, for the share of probes that hit.
    high: Lines pass back and forth between devices.
  TCC_INTERNAL_PROBE:
    is: Probes that the L2 sent itself, for writes and atomics to coherent cached memory.
    per: TCC_CC_REQ, for their share.
    high: Many writes to memory of that kind.

  # The way to memory
  TCC_EA*_RDREQ GL2C_*_RDREQ:
    is: Read requests that left the L2 for device memory, another GPU or the host, of any size.
    per: The launch's time, for their rate. For bytes take dram_read_bytes.
    high: The kernel reads much that the L2 does not hold.
  TCC_EA*_WRREQ GL2C_*_WRREQ:
    is: Write and atomic requests that left the L2 for device memory, another GPU or the host, of any
      size.
    per: The launch's time, for their rate. For bytes take dram_write_bytes.
    high: The kernel writes more than the L2 keeps, or writes memory that is not cached.
  TCC_EA*_WRREQ_WRITE_ATOMIC_32B TCC_EA*_WRREQ_ATOMIC_DRAM_32B:
    is: Atomics that the L2 passed on to this GPU's memory, in units of 32 bytes. A request of 64 counts
      two.
    per: The launch's time, after multiplying by 32, for bytes a second.
    high: Many atomics that the L2 could not carry out itself, as on fine-grained memory. Combine them
      within a group first.
    trap: The names with WRITE_ATOMIC and ATOMIC_DRAM are one event, and each takes a pass of its own.
  TCC_EA*_WRREQ_WRITE_DRAM_32B:
    is: What the L2 wrote to this GPU's memory, atomics aside, in units of 32 bytes. A request of 64
      counts two.
    per: The launch's time, after multiplying by 32, for the write bandwidth to set beside the memory's
      peak.
    high: The kernel is limited by writing memory. Far more than its output means spills, or lines
      written in pieces.
    trap: dram_write_bytes also has atomics and the traffic to other devices. The L2 is write-back, so
      the last of a kernel's writes may be charged to the next.
  TCC_EA*_WRREQ_*_*_32B:
    is: The L2's $2 traffic to $3, in units of 32 bytes. A request of 64 counts two.
    per: The launch's time, after multiplying by 32, for the bandwidth to set beside that link's peak.
    high: The kernel's $2 accesses go to memory that is not this GPU's, which is far slower. Check where
      the buffer was allocated.
    trap: dram_write_bytes includes this traffic. Copies by the DMA engines do not pass through the L2,
      and are not in it.
  TCC_EA*_RDREQ_DRAM_32B:
    is: What the L2 read from this GPU's memory, in units of 32 bytes. A request of 64 counts two, and
      one of 128 four.
    per: The launch's time, after multiplying by 32, for the read bandwidth to set beside the memory's
      peak.
    high: The kernel is limited by reading memory. Far more than its input means that data is read
      repeatedly, or that lanes use little of each line.
    trap: Times 32 it is dram_read_bytes without the reads from other devices, in one slot. What the
      Infinity Cache serves is in it.
  TCC_EA*_RDREQ_*_32B:
    is: What the L2 read from $2, in units of 32 bytes. A request of 64 counts two, and one of 128 four.
    per: The launch's time, after multiplying by 32, for the bandwidth to set beside that link's peak.
    high: The kernel reads memory that is not this GPU's, which is far slower. Check where the buffer
      was allocated.
    trap: dram_read_bytes includes this traffic. Copies by the DMA engines do not pass through the L2,
      and are not in it.
  TCC_EA*_*_UNCACHED_32B GL2C_EA*_*_UNCACHED_32B:
    is: The L2's $2 traffic to memory that was not cached, in units of 32 bytes.
    per: All of its $2 traffic in the same unit, for the uncached share.
    high: Buffers that are uncached or fine-grained, for which every access goes to memory.
  TCC_EA*_*REQ_*_CREDIT_STALL:
    is: Cycles in which the L2 had no credit to send $2 requests towards $3.
    per: TCC_BUSY, for the share of the L2's busy time.
    high: The path to $3 is full, so its bandwidth is the limit.
    trap: For reads it counts whether or not one was waiting.
  TCC_EA*_WRREQ_STALL GL2C_*_WRREQ_STALL:
    is: Cycles in which a write from the L2 to memory was held up.
    per: GRBM_GUI_ACTIVE_max for each channel, for the share of the time.
    high: Memory takes writes more slowly than the kernel makes them.
  TCC_TOO_MANY_EA_WRREQS_STALL GL2C_TOO_MANY_EA_WRREQS_STALL:
    is: Cycles in which the L2 could send no write because it had as many under way as it can.
    per: $B_BUSY, for the share of the channel's busy time.
    high: Writes take long to be acknowledged, as those to other devices do.
  TCC_EA*_*REQ_LEVEL GL2C_EA*_*REQ_LEVEL:
    is: The L2's $2 requests in flight to memory, added up each cycle.
    per: $B_EA%1_%2REQ, for the mean latency beyond the L2, in cycles.
    high: Memory is loaded or remote. Latency rises as the bandwidth nears its peak.
    trap: Despite its name it is already a sum over time, and needs no accumulator.
  TCC_EA*_WRREQ_PROBE_COMMAND:
    is: Probe commands that the L2 sent on its write path. They are not among its write requests.
    per: TCC_PROBE, for their share.
    high: Much coherence traffic with other devices.
  TCC_EA*_WRREQ_*_DRAM:
    is: The L2's $2 requests that went to this GPU's memory, of 32 or 64 bytes each.
    per: TCC_EA%1_WRREQ, for their share of all that left on the write path.
    high: Much $2 traffic to local memory. What is left of TCC_EA%1_WRREQ after writes and atomics went
      to other devices.
    trap: It counts requests of either size alike. For bytes take the counter of this name with _32B.
  TCC_EA*_*REQ_DRAM GL2C_EA*_*REQ_DRAM:
    is: The L2's $2 requests that went to this GPU's memory, of any size.
    per: All of its $2 requests to memory, for the local share.
    high: The usual case. What is left went to another GPU or the host.
  GL2C_EA_ATOMIC_DRAM:
    is: Atomics that the L2 passed on to this GPU's memory.
    per: GL2C_EA_ATOMIC, for the local share.
    high: Many atomics that the L2 could not carry out itself.
  TCC_EA*_RDREQ_*B GL2C_EA*_RDREQ_*B:
    is: Read requests of exactly $2 bytes that left the L2 for device memory, another GPU or the host.
    per: The launch's time, after multiplying by $2 and adding the other sizes, for the read bandwidth.
      That sum is dram_read_bytes.
    high: Much reading of memory in requests of this size. Streaming reads take the largest size, and
      many small ones mean scattered or uncached accesses.
    trap: It is a number of requests of this one size, unlike the counters with DRAM, GMI or IO in their
      names, which count units of 32 bytes.
  TCC_EA*_WRREQ_*B GL2C_EA*_WRREQ_*B:
    is: Write requests of $2 bytes that left the L2. The rest of its write requests are of 32.
    per: All of its write requests, for the share of whole ones.
    high: Stores fill whole lines, which is good.
  TCC_EA*_ATOMIC_LEVEL GL2C_EA*_ATOMIC_LEVEL:
    is: The L2's atomics in flight to memory, added up each cycle.
    per: $B_EA%1_ATOMIC, for their mean latency, in cycles.
    high: Atomics go to remote memory, or meet on one address.
  TCC_EA*_ATOMIC GL2C_EA*_ATOMIC:
    is: Atomics that the L2 passed on to memory. They are among its write requests.
    per: $B_ATOMIC, for the share that the L2 could not carry out itself.
    high: Atomics on fine-grained or uncached memory, which are far slower.
  TCC_BUBBLE:
    is: Read requests of 128 bytes that left the L2 for memory.
    per: TCC_EA0_RDREQ, for the share of whole lines.
    high: Streaming reads of much memory.

  # The memory arbiter of the APUs
  GCEA_ALWAYS_COUNT:
    is: Cycles of the memory arbiter's clock.
    per: Nothing. It is the divisor for that block's other cycles.
    high: Only that counting went on for long.
  GCEA_SARB_BUSY:
    is: Cycles in which the arbiter between the GPU and system memory had requests to work on.
    per: GCEA_ALWAYS_COUNT, for how busy it was.
    high: Much traffic to memory.
  GCEA_SARB_STALLED:
    is: Cycles in which the arbiter between the GPU and system memory had requests and could not send
      them.
    per: GCEA_ALWAYS_COUNT, for the share of the time.
    high: Memory, which the host shares, is the limit.
  GCEA_SARB_STARVING:
    is: Cycles in which the arbiter between the GPU and system memory had no request.
    per: GCEA_ALWAYS_COUNT, for the share of the time.
    high: Little traffic gets past the L2.
  GCEA_SARB_REQ_PER_VC:
    is: Requests that the arbiter between the GPU and system memory took.
    per: GCEA_ALWAYS_COUNT, for their rate.
    high: Much traffic leaves the GPU.
  GCEA_SARB_DRAM_REQ_PER_VC:
    is: Requests at the arbiter between the GPU and system memory that were for DRAM.
    per: GCEA_SARB_REQ_PER_VC, for their share.
    high: Much traffic to memory.
  GCEA_*DRAM_SIZE_REQ:
    is: The GPU's $1 traffic to memory, in units of 32 bytes.
    per: The launch's time, after multiplying by 32, for the bandwidth.
    high: The kernel may be limited by memory, which the host shares.
  GCEA_*DRAM_CHAINED_REQ_PER_CLIGRP:
    is: The GPU's $1 requests to memory that were chained to a neighbouring one.
    per: GCEA_%1DRAM_REQ_PER_CLIGRP, for their share.
    high: Sequential accesses, which memory serves best.
  GCEA_*DRAM_REQ_PER_CLIGRP:
    is: The GPU's $1 requests to memory, at the memory arbiter.
    per: The launch's time, for their rate.
    high: Much traffic gets past the L2.
  GCEA_*DRAM_NUM_BANKS_VLD:
    is: Banks of memory for which $1 requests were waiting, added up.
    per: GCEA_ALWAYS_COUNT, for the banks in use at a time.
    high: Requests are spread over the banks, which is good.
  GCEA_*RET_VLD:
    is: Answers that came back from memory for $1 requests.
    per: GCEA_ALWAYS_COUNT, for their rate.
    high: Much traffic to memory.
  GCEA_PRB_REQ:
    is: Coherence probes that reached the GPU's memory arbiter.
    per: GCEA_SARB_REQ_PER_VC, for their weight beside the requests.
    high: The host uses memory that the GPU caches.
