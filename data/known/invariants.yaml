# What no true values can be. The judge checks these on every run, live or imported.

# A launch is impossible when all the conditions of a rule hold. Its readings behind the metrics in
# `doubts` are then suspect, and the kernel's are if most of its launches are so. A name is a metric or
# counter of that launch; `time` in ns, `work_items` or `most_waves`; or a fact from devices.yaml. A
# rule holds on its `chips`, and not in a run that has one of the counters in `unless_counted`.
# `notice` is the code, and `why` follows the reading of the first of `doubts`.
launches:
  # No GPU reaches 5 GHz. Counters start before a launch's clock does, and stop after it.
  - when: ["cycles > 5 * (time + 500000)"]
    doubts: [cycles]
    notice: impossible-value
    why: is more than any clock gives in the launch's time

  # Preemption relaunches waves, and a driver may add a few of its own.
  - when: ["waves > 1.05 * most_waves + 4"]
    doubts: [waves]
    notice: waves-misfit
    why: is too many for the launch's work items
  - when: ["waves < 0.95 * work_items / widest_wave"]
    doubts: [waves]
    notice: waves-misfit
    why: is too few for the launch's work items

  - when: ["instructions < 1"]
    doubts: [instructions]
    notice: impossible-value
    why: cannot be true of a kernel that ran
  - when: ["SQ_WAVE_CYCLES < 1"]
    doubts: [SQ_WAVE_CYCLES]
    notice: impossible-value
    why: cannot be true of a kernel that ran

  # An accumulator adds up a level in each cycle, and reads 0 where that is not set up.
  - when: ["SQ_LEVEL_WAVES_ACCUM < 1"]
    doubts: [SQ_LEVEL_WAVES_ACCUM]
    notice: impossible-value
    why: cannot be true of a kernel that ran
  - when: ["SQ_ACCUM_PREV_HIRES < 1", "SQ_LEVEL_WAVES > 0"]
    unless_counted: ["SQ_INST_LEVEL_*", "SQ_IFETCH_LEVEL", "SQC_*_LEVEL"]
    doubts: [SQ_ACCUM_PREV_HIRES]
    notice: impossible-value
    why: cannot be the sum of SQ_LEVEL_WAVES over a kernel that ran
  - when: ["SQ_INST_LEVEL_VMEM_ACCUM < 1", "SQ_INSTS_VMEM > 0"]
    doubts: [SQ_INST_LEVEL_VMEM_ACCUM]
    notice: impossible-value
    why: leaves no time for the memory instructions that were counted
  - when: ["SQ_INST_LEVEL_LDS_ACCUM < 1", "SQ_INSTS_LDS > 0"]
    doubts: [SQ_INST_LEVEL_LDS_ACCUM]
    notice: impossible-value
    why: leaves no time for the LDS instructions that were counted

  # A request reads at least 32 bytes. Half of that allows for two passes that differ.
  - when: ["1024 * FETCH_SIZE + 65536 < 16 * GL2C_EA_RDREQ_sum"]
    doubts: [FETCH_SIZE]
    notice: impossible-value
    why: is too little for the read requests that GL2C_EA_RDREQ counted
  - when: ["1024 * FETCH_SIZE + 65536 < 16 * TCC_EA0_RDREQ_sum"]
    doubts: [FETCH_SIZE]
    notice: impossible-value
    why: is too little for the read requests that TCC_EA0_RDREQ counted
  - when: ["1024 * FETCH_SIZE + 65536 < 16 * TCC_EA_RDREQ_sum"]
    doubts: [FETCH_SIZE]
    notice: impossible-value
    why: is too little for the read requests that TCC_EA_RDREQ counted

# A formula with a difference in it goes below 0 when its counts do not belong together.
never_negative: [l1_hits, l1_hit_rate, l2_hits, l2_misses, l2_hit_rate, dram_read_bytes, dram_write_bytes,
                 dram_bandwidth, arithmetic_intensity, FETCH_SIZE, FetchSize, WRITE_SIZE, WriteSize]

# A counter with the first of these in its name counts a part of the one that has the second there.
# $ is the end of the name.
parts:
  - [REQ_32B, REQ]
  - [REQ_64B, REQ]
  - [REQ_96B, REQ]
  - [REQ_128B, REQ]
  - [REQ_DRAM$, REQ$]
  - [REQ_DRAM_sum, REQ_sum]
  - [TCC_HIT, TCC_REQ]
  - [GL2C_HIT, GL2C_REQ]

# Portable metrics whose formula cannot be known to be right, with all that are made of them. The chip
# `gfx` is one that a file does not name. With `unlisted`, a chip that we have no name or counters for.
unknown_chips:
  # rocprof, version 1, is older than the chips that differ.
  - chips: [gfx]
    tools: [rocprofv2, rocprofv3, rocprofiler-compute]
    metrics: [cycles]
    why: the file does not name its chip, and on one with several dies this is their sum; `report` and `import` take --arch
  - chips: [gfx]
    tools: [rocprofv3, rocprofiler-compute]
    metrics: [dram_read_bytes]
    why: the file does not name its chip, and on some AMD's FETCH_SIZE is half the truth or 0; `report` and `import` take --arch
  - chips: ["gfx?*"]
    unlisted: true
    metrics: [instructions, cycles, occupancy, flops, "l1_*", "dram_*", shared_bank_conflicts]
    why: gputally does not know this chip, so the formula is that of an older one
