# The blocks and abbreviations in counters' names. `also` holds the words by which `list` finds the
# counters that have the term in their names.
sketches:
  amd: |
    CPF > CPC > SPI          fetch commands, and launch waves on the compute units (CU)
                 |
                SQ           issues each wave's instructions
        .--------+--------.
       LDS      TA       SQC      shared memory; addresses; scalar and instruction caches
                 |        |
          TD <- TCP       |       vector L1 (on RDNA it is called L0, and GL1C comes next)
                 |        |
             TCC or GL2C -'       L2, in channels; on MI300 and later one set for each XCC
                 |
                EA                requests of 32 to 128 bytes leave the L2
        .--------+--------.
       DRAM     GMI       IO      device memory, behind any Infinity Cache; other GPUs; PCIe
  nvidia: |
    FE > GPC > TPC > SM      take commands, and launch blocks on the multiprocessors
                      |
                    SMSP     a quarter of an SM: issues each warp's instructions
                      |
                     LSU     loads and stores
                      |
                    L1TEX    L1 cache and shared memory, in sectors of 32 bytes
                      |
                    XBAR
                      |
                  LTC, LTS   L2, in slices
        .-------------+-------------.
    FBPA, DRAM      NVLRX, NVLTX   PCIE     device memory; other GPUs; the host

terms:
  both:
    L0: On RDNA, the vector cache of one compute unit (TCP). The portable l1 metrics mean this one.
    L1: >-
      The data cache nearest the shader: TCP on AMD and L1TEX on NVIDIA. On RDNA, AMD calls TCP the
      L0 and gives the name L1 to GL1C, a level further out.
    L2: The cache that all cores share, in front of device memory. It is TCC or GL2C on AMD, and LTS on NVIDIA.
    DRAM: {text: "Device memory, be it HBM or GDDR.", also: memory vram hbm}
    HBM: High-bandwidth memory, the stacked DRAM of data-centre GPUs.
    wave: Threads that run in step. They are 64 on CDNA, 32 or 64 on RDNA, and 32 on NVIDIA.
    pass: One set of counters that the hardware can take at once. `gputally plan` shows the passes.
    block: A part of the chip that has a few slots for counters. A pass can fill only so many.
    instance: One copy of a block, such as one channel of the L2. A counter has a value for each.
    sector: {text: "A piece of 32 bytes of a cache line, which is fetched on its own.", also: bytes}
    FMA: Fused multiply-add, which counts as two operations.
    ALU: Arithmetic and logic unit.
    SIMD: One of a compute unit's vector processors. It holds several waves and runs one at a time.
    TLB: A cache of address translations.
    FIFO: {text: A queue between two units., also: queue}
    REQ: {text: Request., also: request}
    INST: {text: Instruction., also: instruction}
    BF16: The bfloat16 format, which has the range of a float in 16 bits.
    lane: The place of one thread in a wave.
    work group: Threads that run on one core and share its shared memory. CUDA calls it a block.
    shared memory: Fast memory inside a core that the threads of one work group share. OpenCL calls it local.
    bank: One of the parts of a memory that work side by side. Two accesses to one part must take turns.
    line: The unit in which a cache keeps data, mostly 128 bytes.
    channel: One of the parts of the L2 that work side by side. The address decides which is used.
    coalesce: To merge the accesses of a wave's lanes that fall in the same lines.
    stride: The distance between the addresses of neighbouring threads.
    diverge: Of a wave, to have lanes that take different branches. It runs each in turn.
    spill: To keep a value in memory because a thread has too few registers.
    scratch: A thread's private memory, for spills and for arrays. NVIDIA calls it local.
    atomic: An access that reads, changes and writes a word in one step.
    fence: An instruction or command that makes earlier writes visible, by flushing or invalidating caches.
    barrier: A point at which the waves of a work group wait for each other.
    write-back: Of a cache, keeping what is written until the line must leave.
    write-through: Of a cache, passing every write on to the next level at once.
    page: The unit in which addresses are translated. A TLB holds one entry for each.
    latency: The time from a request to its answer.
    stall: A cycle in which a unit has work and cannot go on.
    stream: A queue of launches that run in order.
    FP16: Half precision, a floating-point format of 16 bits.
    FP32: Single precision, a floating-point format of 32 bits.
    FP64: Double precision, a floating-point format of 64 bits.
    FP8: Floating-point formats of 8 bits, for matrix cores.
    FP6: Floating-point formats of 6 bits, for matrix cores.
    FP4: A floating-point format of 4 bits, for matrix cores.
    DMA: The copy engines, which move data without running a kernel.
    nondeterministic: >-
      AMD's mark for a counter that depends on timing, so that the same work may give another count.
      Reports show # after such a value, and `diff` allows for noise in it.
    unwindowed: >-
      AMD's mark for a counter that is not windowed. It counts whatever its block does while the counters
      run, and not only the work that was marked for counting. Reports show # after such a value, and
      `diff` allows for noise in it.
    not windowed: The same as unwindowed. The counter takes in whatever its block does while the counters run.
    windowed: >-
      Of a counter, counting only between the events that open and close the window around the work that
      was marked for counting.
    emulated: >-
      A mark that AMD gives some counters and does not define. It stands beside "deterministic" on some
      of them. Reports show # after such a value, and `diff` does not take it for exact.
    approximate: >-
      Our mark for a counter that AMD's description calls rough, expected or not exactly measured. Reports
      show # after such a value, and `diff` allows for noise in it.
    CTA: {text: "Cooperative thread array: a thread block, or work group.", also: block group}

  amd:
    TCC:
      text: >-
        The L2 cache of Vega and CDNA chips ("texture cache per channel"). Every compute unit of a
        die shares it. It is write-back, and each of its channels is one instance of the counters.
      also: l2 cache
      counterpart: LTS on NVIDIA, and GL2C on RDNA
    GL2C:
      text: The L2 cache of RDNA chips. It is write-back, and each channel is one instance.
      also: l2 cache
      counterpart: LTS on NVIDIA, and TCC on CDNA
    GL2CC: The L2 cache of RDNA chips, as GRBM names it.
    GL2A: The arbiter in front of the L2 of RDNA chips.
    GL1C: {text: "RDNA's read-only cache between the L0 and the L2, one for each shader array.", also: l1 cache}
    GL1: RDNA's read-only cache between the L0 and the L2. Its block is GL1C.
    TCA: The arbiter that shares requests out to the channels of the L2.
    TCP:
      text: >-
        The vector data cache of one compute unit ("texture cache per pipe"), which is
        write-through. It is the L1 on CDNA, and is called L0 on RDNA.
      also: l1 l0 cache vector
      counterpart: L1TEX on NVIDIA
    TCR: The router that carries requests from the vector L1 to the L2.
    TCIU: The command processor's interface to the L2.
    TC: "Texture cache: the vector L1 and the L2 together."
    TA: {text: "The texture addresser, which works out and coalesces the addresses of a wave's vector memory instruction.", also: address coalescing texture, counterpart: LSU on NVIDIA}
    TD: {text: "The texture data unit, which brings loaded data from the L1 back to a wave's registers.", also: texture}
    TEX: The vector memory path of TA, TCP and TD, which buffer and image instructions take.
    EA:
      text: The efficiency arbiter, through which requests leave the L2 for memory, other GPUs or the host.
      also: memory dram traffic bandwidth fabric
      counterpart: FBPA and DRAM on NVIDIA
    MC: {text: Memory controller. In counters' names it means the same as EA., also: memory dram traffic}
    GMI: The link to another die or GPU (Infinity Fabric).
    IO: The way to the host and other devices over PCIe.
    RDREQ: {text: Read request., also: read request fetch load}
    WRREQ: {text: Write request. Atomics travel as these too., also: write request store}
    RDRET: Data that comes back for a read.
    RD: {text: Read., also: read}
    WR: {text: Write., also: write}
    RET: Return. An atomic with return gives the old value back to the thread.
    SQ:
      text: >-
        The sequencer, which picks the waves of a compute unit and issues their instructions. Its
        counters cover waves, instructions and waiting. Those of SQC take its slots too.
      also: shader sequencer
      counterpart: SM and SMSP on NVIDIA
    SQC: {text: The instruction and scalar data caches that a few compute units share., also: scalar cache, counterpart: ICC and IDC on NVIDIA}
    DCACHE: The scalar data cache, which serves constants and kernel arguments.
    ICACHE: {text: The instruction cache., also: instruction}
    IFETCH: Instruction fetch.
    INSTS: {text: "Instructions, counted once for each wave.", also: instruction}
    SP: The shader processors, which are the vector ALUs.
    SPI: {text: "The shader processor input, which finds room for work groups and launches their waves.", also: launch dispatch scheduler occupancy}
    RA: The resource allocator of the SPI.
    CS: Compute shader. In SPI counters a digit after it is the pipe that the work came from.
    CSN: Compute work from any pipe.
    CSC: The SPI's controller of compute work.
    CSQ: A compute queue, as the SPI sees it.
    SWC: The SPI's writer of new waves' scalar registers.
    VWC: The SPI's writer of new waves' vector registers.
    VDATA: Data for vector registers.
    TG: Thread group, which is a work group.
    TGLIM: The limit on work groups in a compute unit.
    WVLIM: The limit on waves.
    BAR: Barrier.
    BULKY: A resource of a compute unit that the wave launcher allocates, and that AMD does not describe.
    TMP: Scratch memory, the private memory to which registers spill.
    CP: {text: "The command processor, which reads the queues. It is made of CPF and CPC.", counterpart: FE on NVIDIA}
    CPC: {text: "The compute command processor, which decodes packets and hands launches to the SPI.", also: command dispatch, counterpart: FE on NVIDIA}
    CPF: {text: "The command fetcher, which reads packets from the queues for the CPC.", also: command}
    ME: A micro-engine of the command processor. ME1 serves compute queues.
    DC: A dispatch controller of the CPC.
    ADC: "The asynchronous dispatch controller, which walks through a launch's work groups."
    GD: The dispatcher of a launch's grid, in the CPC.
    CANE: The bus by which the command processors of several dies keep in step.
    CMP: Compute.
    LTE: Less than or equal.
    GRBM: {text: The graphics register bus manager. It counts clocks and sees which blocks are busy., also: clock cycles busy}
    GUI: In GRBM_GUI_ACTIVE, the whole graphics and compute engine. It has nothing to do with a desktop.
    CU: {text: "A compute unit: SIMDs with their own L1 and shared memory.", counterpart: SM on NVIDIA}
    WGP: A work-group processor, which on RDNA is two compute units with one shared memory.
    SE: {text: "A shader engine: a group of compute units with one SPI.", counterpart: GPC on NVIDIA}
    SA: A shader array, a part of a shader engine.
    XCC: >-
      One compute die of an MI300 or MI350, with its own command processor, shader engines and L2.
      There are up to eight, and every counter has instances on each.
    XCD: The piece of silicon that holds one XCC.
    AID: The die under the XCDs that holds the memory controllers and the Infinity Cache.
    MALL: The Infinity Cache, which lies between the L2 and device memory. No counter here sees it.
    CDNA: The architecture of AMD's data-centre GPUs, from MI100 (gfx908) on.
    RDNA: The architecture of AMD's desktop GPUs, which are gfx10, gfx11 and gfx12.
    KFD: The part of the amdgpu kernel driver that serves compute, and describes each GPU in sysfs.
    LDS: {text: "The local data share: a work group's shared memory, in 32 banks or more.", also: shared local memory bank, counterpart: mem_shared in L1TEX on NVIDIA}
    GDS: The global data share, a small memory that all compute units can reach.
    IDX: "Indexed: the plain loads, stores and atomics of the LDS."
    VALU: {text: "The vector ALU, which does a wave's arithmetic, one lane for each thread.", also: vector arithmetic}
    SALU: {text: "The scalar ALU, which does what is the same for a whole wave.", also: scalar arithmetic}
    SCA: Scalar instructions, both SALU and SMEM.
    VMEM: {text: "Vector memory instructions, with an address for each lane.", also: vector memory}
    SMEM: {text: "Scalar memory instructions, with one address for the wave. It is not shared memory.", also: scalar memory}
    FLAT: Memory instructions with 64-bit addresses. Most global loads and stores are of this kind.
    FLATSEG: Flat instructions whose addresses may be global, scratch or shared.
    MFMA: {text: "Matrix fused multiply-add, the instructions of the matrix cores.", also: matrix tensor, counterpart: the tensor pipe on NVIDIA}
    MOPS: {text: "Matrix operations, counted in units of 512.", also: flops}
    IOPS: Integer operations.
    TRANS: "Transcendental instructions: reciprocal, root, logarithm, sine and the like."
    CVT: Conversion between types.
    XF32: A float with a shortened mantissa, for matrix cores. NVIDIA calls it TF32.
    F6F4: Floating-point formats of 6 and 4 bits.
    EXP: Export, by which graphics shaders hand on their results.
    SENDMSG: An instruction that sends a message out of the shader, such as an interrupt.
    VSKIPPED: Vector instructions that a wave was told to skip.
    COEXEC: Executing at the same time.
    VGPR: {text: Vector register. A kernel that needs many fits fewer waves., also: register}
    SGPR: {text: Scalar register., also: register}
    ACCUM: An accumulator, which adds up a level each clock. Its total over the events is their latency.
    HIRES: Every clock, as opposed to every fourth.
    LEVEL: How many of something are in flight.
    UTCL1: {text: The first-level cache of address translations., also: tlb translation page}
    UTCL2: {text: The second-level cache of address translations., also: tlb translation page}
    UTCL2IU: The command processor's interface to the UTCL2.
    TAGRAM: One bank of a cache's tags.
    LFIFO: The queue of requests that wait for an answer.
    RFIFO: The queue of requests that wait to be sent.
    IB: The input buffer of the L2.
    NC: Memory that is cached, and not kept coherent with other devices. Most device memory is.
    UC: Memory that is not cached.
    CC: Memory that is cached and kept coherent.
    RW: Memory that is cached for reads and writes, and kept coherent by probes.
    PROBE: >-
      A message that asks a cache to give up or write back a line, for coherence. In the TLB, one of the
      two ports by which it is looked up.
    WB: Write-back.
    INV: Invalidate.
    WBINVL1: The instruction that invalidates the vector L1.
    VOL: Volatile.
    ACKT: Acknowledgement.
    READYB: Not ready.
    LRU: "Least recently used: the entry that a cache replaces next."
    ADDR: Address.
    CMD: Command.
    CNT: Count.
    EQ: Equal to.
    LT: Less than.
    DEP: Dependency, such as data that a wave waits for.
    NORM: Normalised.
    SRC: Source, which in the L2 is the data of a write.
    RES: Resources in the SPI's counters, and resident in those of the TLB.
    STAT: Status.
    GATE: "Clock gating, which stops an idle unit's clock. GATE_EN counts the cycles in which it ran."
    TAG: The address that a cache keeps for each line, and looks up to tell a hit from a miss.
    TAGCONFLICT: Two requests that need the same tag at once, so that one must wait.
    CREDIT: Leave to send one request. A unit that has run out of them stalls.
    UTIL: "Utilisation: the share of the time in which a unit was busy."
    WAVEFRONT: AMD's word for a wave.
    BUBBLE: In TCC_BUBBLE, a read of 128 bytes.
    die: One piece of silicon with its own command processor, shader engines and L2. See XCC.
    CPX: The mode in which each die of an MI300 or MI350 is a GPU of its own.
    compute unit: A core, with SIMDs, a vector L1 and shared memory. Its abbreviation is CU.
    shader engine: A group of compute units with one wave launcher. Its abbreviation is SE.
    shader array: A part of a shader engine, whose compute units share one GL1 on RDNA.
    command processor: The unit that reads packets from the queues and starts launches. See CPC and CPF.
    packet: One command in a queue, such as a launch or a barrier.
    dispatch controller: The part of the command processor that hands out a launch's work groups. See ADC.
    wave launcher: The unit of a shader engine that finds room for work groups and starts their waves. See SPI.
    sequencer: The unit that picks waves and issues their instructions. See SQ.
    address unit: The unit that works out and coalesces the addresses of vector memory instructions. See TA.
    data return unit: The unit that brings loaded data from the vector cache to the registers. See TD.
    matrix core: The part of a SIMD that multiplies small matrices. See MFMA and WMMA.
    pipe: >-
      One of the four paths by which compute work reaches the wave launcher. Each serves eight hardware
      queues, to which the driver assigns the streams.
    chunk: A run of a launch's work groups that goes to one die, when several dies work as one GPU.
    crawler: In SPI counters, the logic that keeps a pipe's waves and events in their order.
    event: >-
      A control message that travels in order with the waves, such as the one that starts the counters.
      In a table of counters it is a counter's number in its block.
    sync: The counters and messages by which the command processors of several dies keep in step.
    quad-cycle: Four cycles, the time in which a CDNA SIMD issues one instruction for a wave of 64.
    EXEC: The mask that says which lanes of a wave are active.
    SMFMA: Sparse matrix fused multiply-add, an MFMA instruction one of whose inputs is half zeros.
    WMMA: {text: "Wave matrix multiply-accumulate, the matrix instructions from gfx11 on.", also: matrix tensor}
    VOPD: An instruction that does two vector operations at once, which waves of 32 can have from gfx11 on.
    VEC32: A group of 32 lanes.
    DP: Double precision.
    I8: Integers of 8 bits.
    MECO: >-
      A setting of the first-level TLB against deadlock when it thrashes. AMD names it only to say that
      TCP_UTCL1_THRASHING_STALL misses events while it is on.
    thrashing: Replacing a cache's entries before they have been used, because too many are wanted at once.
    hole: A point on a write's way into the L2 that AMD names in one counter and does not define.
    fine-grained: Of memory, kept coherent with the host while a kernel runs, and so not cached as usual.
    Infinity Fabric: AMD's links between dies, GPUs and some processors. See GMI.
    Infinity Cache: The cache between the L2 and device memory. See MALL.
    SQG: The part of the sequencer that serves a whole shader engine.
    GL1A: The arbiter in front of the GL1.
    GCEA: {text: "The efficiency arbiter of an APU, between the L2 and the memory that it shares with the host.", also: memory dram}
    SARB: The part of the GCEA that puts requests in order for system memory.
    GCR: The requests that flush and invalidate caches.
    GUS: A path by which the command processor reaches memory directly.
    MEC: The compute micro-engines, which run the command processor's firmware.
    GRBMA: On gfx1250, the GRBM of a die that holds the L2.
    GRBMH: On gfx1250, the GRBM of one shader engine.
    CHA: On gfx1250, an arbiter that AMD does not describe. It goes with CHC.
    CHC: On gfx1250, a block that takes read requests, and that AMD does not describe.
    GLARBC: On gfx1250, an arbiter that AMD does not describe.
    TX: On gfx1250, the vector memory path. Its counters take the slots of TCP.
    VCA: On gfx1250, the address unit, which is TA on other chips.
    VMW: {text: "On gfx1250, the vector cache nearest the shader, which is TCP on other chips.", also: l1 l0 cache}
    VCD: On gfx1250, the data return unit, which is TD on other chips.
    UTCL0: {text: "On gfx1250, the first-level cache of address translations.", also: tlb translation page}
    RDC: ROCm's data-centre monitoring tool, for which some derived metrics were made.

  nvidia:
    SM: {text: "A streaming multiprocessor: four SMSPs with one L1 and shared memory.", also: core shader, counterpart: CU and SQ on AMD}
    SMSP: {text: "A quarter of an SM, with its own scheduler, registers and ALUs.", also: scheduler, counterpart: SIMD and SQ on AMD}
    warp: {text: "32 threads that run in step, which AMD calls a wave.", also: wave}
    warps: {text: Waves of 32 threads., also: wave occupancy}
    TPC: A texture processing cluster, which holds two SMs.
    GPC: {text: "A graphics processing cluster, a group of TPCs. Its clock is the shaders'.", counterpart: SE on AMD}
    GPU: As a block, what is measured for the whole device, such as time.
    GR: The graphics and compute engine as a whole.
    FE: {text: "The front end, which takes commands from the driver.", counterpart: CPF and CPC on AMD}
    SYS: The clock domain and hub of the units that serve the whole chip.
    L1TEX: {text: "An SM's L1 data cache, texture unit and shared memory, which are one piece.", also: l1 cache, counterpart: "TA, TCP, TD and LDS on AMD"}
    LSU: {text: "The load and store unit, for global, local and shared memory.", counterpart: TA on AMD}
    LTS: {text: One slice of the L2 cache. It is write-back and works in sectors of 32 bytes., also: l2 cache, counterpart: TCC or GL2C on AMD}
    LTC: A group of L2 slices.
    LRC: {text: The coalescer that merges read requests on their way to the L2., also: l2}
    SYSLTS: A slice of the L2 that serves the host's memory.
    SYSLTC: A group of SYSLTS slices.
    SYSLRC: The read coalescer in front of SYSLTS.
    XBAR: The crossbar between the SMs and the L2.
    FBP: A frame buffer partition, which is a part of the L2 with its memory controllers.
    FBPA: {text: The memory controller of a frame buffer partition., counterpart: EA on AMD}
    MCC: The memory controller of an integrated GPU.
    DRAMC: The controller of one DRAM channel.
    GCC: The constant cache of a GPC, which also feeds the instruction caches.
    ICC: {text: The instruction cache of a TPC or SM., also: instruction cache}
    IDC: {text: The cache for constants that are read by index., also: constant cache}
    IMC: The cache for constants that are part of an instruction.
    MIO: The queues between an SMSP and the units that it shares, such as the LSU.
    ADU: The unit for branches and constant reads whose addresses differ between threads.
    CBU: The unit that keeps track of a warp's branches and convergence.
    XU: The unit for transcendental functions and conversions.
    TMA: The tensor memory accelerator, which copies tiles between global and shared memory.
    tensor: {text: The matrix cores., also: matrix mfma, counterpart: MFMA on AMD}
    SASS: NVIDIA's machine code. Counters with this word are taken by patching the kernel.
    PCIE: {text: The link to the host., also: host}
    NVLRX: {text: The receiving side of NVLink., also: nvlink}
    NVLTX: {text: The sending side of NVLink., also: nvlink}
    CTC: {text: The chip-to-chip link to a Grace processor., also: nvlink host}
    C2CLINK: The chip-to-chip link to a Grace processor.
    GCX: The crossbar inside a GPC.
    CROP: The unit that blends and writes colours, for graphics.
    ZROP: The unit that tests and writes depths, for graphics.
    PROP: The unit that orders pixels before and after shading.
    RASTER: The rasteriser, for graphics.
    PDA: The distributor of primitives, for graphics.
    PES: The unit that coordinates geometry shading and stream output.
    VAF: The fetcher of vertex attributes.
    VPC: The unit that clips and culls primitives.
    RTCORE: The ray-tracing cores.
    predicate: The condition that switches an instruction off for one thread.
    wavefront: In L1TEX counters, one turn of the cache's pipeline. It is not a warp.
    CUPTI: NVIDIA's profiling library, from which its counters come.
    srcunit: The unit that a request came from. srcunit_tex is the L1.
    pred_on: Only threads for which the instruction's predicate was true.
