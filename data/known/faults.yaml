# What is known to go wrong in reading a chip, for the judge. A rule holds where all of these do:
#   chips, backends  shell patterns
#   before           a property of the device, and the first version of it that is right
#   or_unknown       also when the run does not say which version it was
#   when             a comparison of facts, as in devices.yaml
# rocprofiler-sdk is 1.0 in ROCm 7.0, 1.1 in 7.1 to 7.11, 1.3.0 in 7.13 and 1.3.5 in 10.0.

# The readings of `names` are `suspect` or `estimated`. With `summed`, only those whose instances the
# run does not have; see `read_in_part` in chips/amd.yaml for the others.
readings:
  # A derived metric is a reading only where another tool worked it out.
  - chips: [gfx950]
    names: [FETCH_SIZE, FetchSize]
    suspect: >-
      another tool worked it out, and until January 2026 AMD's formula gave half the truth on this
      chip; count TCC_EA0_RDREQ_32B, _64B and _128B instead
  - chips: ["gfx120?"]
    names: [FETCH_SIZE, FetchSize]
    suspect: >-
      another tool worked it out, and until July 2026 AMD's formula left out this chip's reads of 256
      bytes; count GL2C_EA_RDREQ with its _32B, _64B and _128B instead
  - chips: ["gfx9[45]?"]
    names: [BANDWIDTH_EA]
    suspect: >-
      another tool worked it out, and until January 2026 AMD's formula subtracted reads that it should
      have added

  - chips: [gfx1150, gfx1151]
    before: {rocprofiler_sdk: 1.3.0}
    or_unknown: true
    summed: true
    names: ["GL2C_EA_*", "GL2C_MC_*", FETCH_SIZE, WRITE_SIZE]
    suspect: >-
      ROCm before 7.12 adds up 4 of this chip's 8 L2 channels, and the run does not show how many were
      read
  # Their ratio holds on any share of the channels.
  - chips: [gfx1150, gfx1151]
    before: {rocprofiler_sdk: 1.3.0}
    or_unknown: true
    summed: true
    names: ["GL2C_HIT*", "GL2C_MISS*"]
    estimated: >-
      ROCm before 7.12 adds up 4 of this chip's 8 L2 channels, which halves the counts and leaves the
      hit rate
  - chips: [gfx1201]
    before: {rocprofiler_sdk: 1.1.0}
    summed: true
    names: ["GL2C_*"]
    suspect: ROCm 7.0 and before add up 16 of this chip's 32 L2 channels

  - chips: ["gfx11??", "gfx120?"]
    before: {rocprofiler_sdk: 1.3.5}
    or_unknown: true
    when: simd_count / simd_per_cu < array_count * cu_per_simd_array
    names: ["SQ_*", "SQC_*", "accumulate(*", Wavefronts]
    estimated: >-
      this GPU has compute units that are switched off, and ROCm before 10.0 then reads some of the
      others twice and some not at all
  - chips: ["radv-*"]
    names: [vk_vram_write_size]
    estimated: >-
      RADV counts a 64-byte write as 96. dram_write_bytes takes all writes to be of that size, and is
      up to a third too low where they are of 32 bytes
  # Such readings come from samples. OpenCL on ROCm has its rows in the back end amd.
  - chips: ["gfx*"]
    backends: [vulkan, opencl]
    names: ["SQ_*", "SQC_*", "accumulate(*"]
    suspect: >-
      the SQ block counts only queues that have enabled it, and gputally can do that for ROCm's alone;
      use --mode exact

# A kernel's registers as the SDK gives them, times these factors.
registers:
  # It took this chip's blocks of 8 registers for blocks of 4.
  - {chips: [gfx950], backends: [amd], before: {rocprofiler_sdk: 1.3.1}, all: 2, vector: 2}
  # One number sizes both the vector and the accumulator file, and the SDK gives it for each.
  - {chips: [gfx908], backends: [amd], all: 0.5, vector: 1}

# Counters that are narrow enough to wrap within a launch. The first entry of `per_clock` that has
# the name says how much one instance can add in a clock: `most`, or less when the launch has few
# waves, each of which adds `per_wave` (1).
widths:
  # An instance is a WGP, of four SIMDs.
  - chips: ["gfx11*", "gfx12*"]
    names: ["SQ_*", "SQC_*", "accumulate(*", OccupancyPercent, "MeanOccupancy*", "WAVE_*_WAIT"]
    bits: 32
    per_clock:
      - names: ["SQ_WAVE_CYCLES*", "SQ_WAIT_*", "accumulate(*", "*_ACCUM", "*Occupancy*", "WAVE_*"]
        most: 4 * waves_per_simd
      - {names: ["SQ_ITEM*_VALU*"], most: 128, per_wave: 64}
      - {names: ["SQ_WAVE??_INSTS*", "SQ_INSTS_ALL*"], most: 10}
      - {names: ["SQ_INSTS_*", "SQ_INST_CYCLES_*", "SQ_VALU_WMMA_*"], most: 4}
      - {names: ["SQ*_CYCLES*", "SQC_LDS_*"], most: 1}
