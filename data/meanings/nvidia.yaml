# The counters behind the portable metrics on NVIDIA's chips, without their suffixes. The others keep
# the descriptions that CUPTI gives.
vendor: nvidia
replaces_descriptions: true
entries:
  dram__bytes:
    is: Bytes that the memory controllers read from and wrote to device memory.
    per: The launch's time, for the bandwidth. The suffix .sum.pct_of_peak_sustained_elapsed gives its
      share of the peak.
    high: Near the peak, memory is the limit, and only moving less will help.
  dram__bytes_*read:
    is: Bytes that the memory controllers read from device memory, for the L2's misses.
    per: The launch's time, for the read bandwidth.
    high: The kernel reads much that the L2 does not hold. Far more than its input means that data is
      read repeatedly, or that threads use little of each sector.
  dram__bytes_*write:
    is: Bytes that the memory controllers wrote to device memory, as the L2 wrote lines back.
    per: The launch's time, for the write bandwidth.
    high: The kernel writes much. Far more than its output means spills, or sectors written in pieces.
  dram__sectors_*read:
    is: Sectors of 32 bytes that the memory controllers read from device memory.
    per: The launch's time, after multiplying by 32, for the read bandwidth.
    high: The kernel reads much that the L2 does not hold.
  dram__sectors_*write:
    is: Sectors of 32 bytes that the memory controllers wrote to device memory.
    per: The launch's time, after multiplying by 32, for the write bandwidth.
    high: The kernel writes more than the L2 keeps.
  gpc__cycles_elapsed sm__cycles_elapsed:
    is: Cycles of the shader clock while the counters ran, whether there was work or not.
    per: The launch's time, for the clock rate. It is the divisor for rates for each cycle.
    high: A long launch. Unlike time, it changes little with the clock rate for a kernel that is limited
      by arithmetic.
    trap: Each unit counts the same cycles, so take .max or .avg. The name alone is their sum.
  gr__cycles_active:
    is: Cycles in which the graphics and compute engine had work of any kind.
    per: Its elapsed cycles, as .avg.pct_of_peak_sustained_elapsed does, for the share of the time.
    high: The GPU was seldom idle.
    trap: One thread counts as much as a full chip.
  sm__warps_launched smsp__warps_launched tpc__warps_launched_shader_cs:
    is: Warps that started. A block's last warp counts in full even if it is partly empty.
    per: Nothing. It is the divisor that gives any other count for one warp.
    high: A large launch. More than its shape gives means that other work was counted.
  sm__warps_active:
    is: Warps in flight on an SM, added up each cycle, whether they ran or waited.
    per: sm__cycles_active, for the mean warps on a busy SM. The suffix
      .avg.pct_of_peak_sustained_active gives the occupancy.
    high: Many warps to hide latency with, which does not make a kernel fast by itself.
    trap: It is a sum over time, and not a number of warps.
  sm__inst_executed smsp__inst_executed sm__inst_executed_realtime:
    is: Instructions executed, counted once for each warp however many of its threads were active.
    per: sm__warps_launched, for the length of one warp's path, or sm__cycles_active for instructions a
      cycle, of which an SM can issue 4.
    high: Long loops, or branches that diverge, since a warp then runs both sides.
    trap: An instruction whose predicate is false in every thread counts too.
  sm__pipe_tensor_cycles_active:
    is: Cycles in which an SM's tensor cores were at work.
    per: Their elapsed cycles, as .avg.pct_of_peak_sustained_elapsed does, for how busy they were.
    high: The kernel is limited by matrix arithmetic, which is the aim for a matrix product.
    trap: Padding and other wasted work keep them busy too.
  sm__pipe_fp64_cycles_active:
    is: Cycles in which an SM's double-precision unit was at work.
    per: Its elapsed cycles, as .avg.pct_of_peak_sustained_elapsed does, for how busy it was.
    high: Double precision is the limit. In float code, look for a constant that lacks its f.
    trap: GeForce chips have so few of these units that a little such code fills them.
  sm__ops_path_tensor_*_sparsity_* sm__ops_path_tensor_*_realtime: {}
  sm__ops_path_tensor_op_hgmma_src_fp16:
    is: Operations of the tensor cores on inputs of fp16, by the matrix instructions that four warps issue
      together (wgmma). A multiply-add counts two.
    per: The launch's time, for operations a second to set beside the peak for that format.
    high: Much work on the tensor cores, by the only instructions that reach Hopper's peak.
    trap: Whole tiles are counted, so padding is in it.
  sm__ops_path_tensor_op_hmma_src_*_dst_*:
    is: Operations of the tensor cores on inputs of $1 with results of $2, by the matrix instructions of a
      single warp (mma). A multiply-add counts two.
    per: The launch's time, for operations a second to set beside the peak for that format.
    high: Much work on the tensor cores. On Hopper these instructions cannot reach the peak, which needs
      wgmma.
    trap: Whole tiles are counted, so padding is in it.
  sm__ops_path_tensor_src_*_dst_*:
    is: Operations of the tensor cores on inputs of $1 with results of $2. A multiply-add counts two.
    per: The launch's time, for operations a second to set beside the peak for that format.
    high: Much work on the tensor cores. 0 where you expect it means that the library chose another
      format.
    trap: Whole tiles are counted, so padding is in it.
  sm__ops_path_tensor_src_*:
    is: Operations of the tensor cores on inputs of $1. A multiply-add counts two.
    per: The launch's time, for operations a second to set beside the peak for that format.
    high: Much work on the tensor cores. 0 where you expect it means that the library chose another
      format.
    trap: Whole tiles are counted, so padding is in it.
  smsp__sass_thread_inst_executed_op_hadd_pred_on:
    is: Half-precision additions of a pair of values, counted for each thread whose predicate was true.
    per: The launch's time, after multiplying by 2, for operations a second.
    high: Much half-precision arithmetic outside the tensor cores.
    trap: The compiler also uses them to load constants, so float code has some.
  smsp__sass_thread_inst_executed_op_hmul_pred_on:
    is: Half-precision multiplications of a pair of values, counted for each thread whose predicate was
      true.
    per: The launch's time, after multiplying by 2, for operations a second.
    high: Much half-precision arithmetic outside the tensor cores.
    trap: The compiler also uses them to load constants, so float code has some.
  smsp__sass_thread_inst_executed_op_hfma_pred_on:
    is: Half-precision fused multiply-adds of a pair of values, counted for each thread whose predicate
      was true.
    per: The launch's time, after multiplying by 4, for operations a second.
    high: Much half-precision arithmetic outside the tensor cores.
    trap: The compiler also uses them to load constants, so float code has some.
  smsp__sass_thread_inst_executed_op_fadd2_pred_on:
    is: Single-precision additions of a pair of values, counted for each thread whose predicate was
      true.
    per: The launch's time, after multiplying by 2, for operations a second.
    high: Much single-precision arithmetic, which the compiler has paired.
  smsp__sass_thread_inst_executed_op_fmul2_pred_on:
    is: Single-precision multiplications of a pair of values, counted for each thread whose predicate
      was true.
    per: The launch's time, after multiplying by 2, for operations a second.
    high: Much single-precision arithmetic, which the compiler has paired.
  smsp__sass_thread_inst_executed_op_ffma2_pred_on:
    is: Single-precision fused multiply-adds of a pair of values, counted for each thread whose
      predicate was true.
    per: The launch's time, after multiplying by 4, for operations a second.
    high: Much single-precision arithmetic, which the compiler has paired.
  smsp__sass_thread_inst_executed_op_*fma_pred_on:
    is: $1 fused multiply-adds, counted for each thread whose predicate was true.
    per: The launch's time, after doubling it, for operations a second.
    high: Much arithmetic of the kind that can reach the chip's peak.
    trap: Each is two operations.
  smsp__sass_thread_inst_executed_op_fadd_pred_on:
    is: Single-precision additions that were not fused, counted for each thread whose predicate was
      true.
    per: The launch's time, for operations a second.
    high: Arithmetic that can reach only half the chip's peak, which needs fused multiply-adds.
  smsp__sass_thread_inst_executed_op_fmul_pred_on:
    is: Single-precision multiplications that were not fused, counted for each thread whose predicate
      was true.
    per: The launch's time, for operations a second.
    high: Arithmetic that can reach only half the chip's peak, which needs fused multiply-adds.
  smsp__sass_thread_inst_executed_op_dadd_pred_on:
    is: Double-precision additions that were not fused, counted for each thread whose predicate was
      true.
    per: The launch's time, for operations a second.
    high: Double-precision arithmetic. In float code, look for a constant that lacks its f.
  smsp__sass_thread_inst_executed_op_dmul_pred_on:
    is: Double-precision multiplications that were not fused, counted for each thread whose predicate
      was true.
    per: The launch's time, for operations a second.
    high: Double-precision arithmetic. In float code, look for a constant that lacks its f.
  l1tex__data_bank_conflicts_pipe_lsu_mem_shared:
    is: Extra turns that shared memory took because threads of one instruction wanted different words in
      one bank.
    per: l1tex__data_pipe_lsu_wavefronts_mem_shared, for the share of its turns that were lost.
    high: A stride that maps threads to the same bank. Pad or swizzle the array.
    trap: A kernel with no conflicts can still read a little, so judge it by the share.
  ? l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld
    l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st
  :
    is: Extra turns that shared memory took for bank conflicts, of loads (ld) or stores (st) alone.
    per: l1tex__data_pipe_lsu_wavefronts_mem_shared, for the share of its turns that were lost.
    high: A stride that maps threads to the same bank. Pad or swizzle the array.
  l1tex__data_pipe_lsu_wavefronts:
    is: Turns of the L1's data stage for global, local and shared accesses. An instruction takes several
      when its threads cannot be served at once.
    per: Its elapsed cycles, as .avg.pct_of_peak_sustained_elapsed does, for how busy it was.
    high: The L1 itself is the limit, through many accesses, scattered ones or bank conflicts.
    trap: A wavefront here is one turn of the cache, and not AMD's word for a warp.
  l1tex__m_xbar2l1tex_read_bytes:
    is: Bytes that came into the L1 from the L2, for its misses.
    per: The launch's time, for the read bandwidth between them.
    high: Data that is used once on each SM, or more of it than the L1 holds.
    trap: Each SM fetches its own copy, so it can far exceed what memory delivered.
  l1tex__m_l1tex2xbar_write_bytes:
    is: Bytes that the L1 sent to the L2.
    per: The launch's time, for the write bandwidth between them.
    high: Much data is written, or stores fill only a part of each sector.
    trap: The L1 is write-through, so stores are here whether they hit or not.
  l1tex__t_requests_pipe_lsu_mem_global_op_ld:
    is: Global load instructions that reached the L1's tags, counted once for each warp.
    per: Nothing. It is the divisor for l1tex__t_sectors_pipe_lsu_mem_global_op_ld.
    high: Many narrow loads. Wider ones need fewer.
  l1tex__t_requests_pipe_lsu_mem_global_op_st:
    is: Global store instructions that reached the L1's tags, counted once for each warp.
    per: Nothing. It is the divisor for l1tex__t_sectors_pipe_lsu_mem_global_op_st.
    high: Many narrow stores. Wider ones need fewer.
  l1tex__t_sectors_pipe_lsu_mem_global_op_ld:
    is: Sectors of 32 bytes that global loads asked of the L1.
    per: l1tex__t_requests_pipe_lsu_mem_global_op_ld, for the sectors of one load. Neighbouring floats
      give 4, and scattered ones up to 32.
    high: With a high ratio, loads do not coalesce.
    trap: Wide loads have a high ratio by right, such as 16 for 16 bytes a thread.
  l1tex__t_sectors_pipe_lsu_mem_global_op_st:
    is: Sectors of 32 bytes that global stores asked of the L1.
    per: l1tex__t_requests_pipe_lsu_mem_global_op_st, for the sectors of one store. Neighbouring floats
      give 4, and scattered ones up to 32.
    high: With a high ratio, stores do not coalesce.
    trap: Wide stores have a high ratio by right, such as 16 for 16 bytes a thread.
  l1tex__t_sectors_pipe_lsu_mem_local_op_ld l1tex__t_sectors_pipe_lsu_mem_local_op_st:
    is: Sectors of 32 bytes that loads (ld) or stores (st) of threads' private memory asked of the L1.
    per: l1tex__t_sectors, for their share of the L1's look-ups.
    high: Spilled registers, or a private array with an index that is not known when compiling.
    trap: NVIDIA's local memory is private to a thread. What OpenCL calls local is shared memory.
  l1tex__t_sectors:
    is: Sectors of 32 bytes that were looked up in the L1, for loads, stores, atomics and textures.
    per: Nothing. It is the divisor for the L1's hits and misses.
    high: Much traffic, or threads that scatter over many sectors.
    trap: Shared memory needs no look-up, and is not in it.
  l1tex__t_sectors_lookup_hit:
    is: Sectors that were looked up in the L1 and whose data was there.
    per: l1tex__t_sectors, for the hit rate.
    high: The warps of an SM use the same data again, which is good unless registers could have kept it.
  l1tex__t_sectors_lookup_miss:
    is: Sectors that were looked up in the L1 and whose line or data was not there.
    per: l1tex__t_sectors, for the miss rate.
    high: Data that is used once, or more of it than the L1 holds. Shared memory takes its room from the
      L1.
  l1tex__t_sector_hit_rate:
    is: The share of the L1's sector look-ups that hit.
    per: Nothing. Add .pct for a percentage.
    high: The warps of an SM use the same data again.
  lts__t_requests_srcunit_tex:
    is: Requests that the L1 caches made of the L2, each for one to four sectors of a line.
    per: Nothing. It is the divisor for their hits and misses, and lts__t_sectors_srcunit_tex over it is
      their size.
    high: Much traffic gets past the L1, or it comes in small pieces.
    trap: Copies, instruction fetches and traffic between the halves of the L2 are left out.
  lts__t_requests_srcunit_tex_lookup_hit:
    is: Requests from the L1 caches that hit in the L2.
    per: lts__t_requests_srcunit_tex, for the hit rate.
    high: Data is used again while the L2 holds it, or an earlier launch left it there.
  lts__t_requests_srcunit_tex_lookup_miss:
    is: Requests from the L1 caches that missed in the L2.
    per: lts__t_requests_srcunit_tex, for the miss rate.
    high: Data that is used once, or more of it than the L2 holds.
    trap: Where the L2 has two halves, the other half may serve a miss, so misses do not give the bytes
      read from memory.
  lts__t_sectors_srcunit_tex:
    is: Sectors of 32 bytes that the L1 caches read from or wrote to the L2.
    per: The launch's time, after multiplying by 32, for the bandwidth between them.
    high: Much traffic gets past the L1.
  lts__t_sectors:
    is: Sectors of 32 bytes that were looked up in the L2, from all sources.
    per: The launch's time, after multiplying by 32, for the L2's bandwidth.
    high: Much traffic at the L2.
    trap: Where the L2 has two halves, a sector that crosses between them counts in both.
  lts__t_sector_hit_rate:
    is: The share of the L2's sector look-ups that hit, from all sources.
    per: Nothing. Add .pct for a percentage.
    high: Data is used again while the L2 holds it.
  lts__t_tag_requests:
    is: Look-ups of tags in the L2's slices.
    per: Their elapsed cycles, as .avg.pct_of_peak_sustained_elapsed does, for how busy the look-up was.
    high: Many requests for little data each, as scattered accesses and atomics make.
  lts__lts2xbar_cycles_active:
    is: Cycles in which a slice of the L2 was sending to the crossbar, on the way to the SMs.
    per: Its elapsed cycles, as .avg.pct_of_peak_sustained_elapsed does, for how busy that port was.
    high: The L2's read bandwidth is the limit. Keep more in shared memory or registers.
