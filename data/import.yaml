# What other profilers' files leave unsaid. Formulas for their counters are in chips/.

# The unit of a metric whose file gives none, by the first pattern that its name matches. Values of
# `percent` and `ratio` are not summed over launches.
units:
  # AMD's present names have their units in the catalog. These are older ones, or users' own.
  amd:
    KiB: [FETCH_SIZE, WRITE_SIZE, FetchSize, WriteSize]
    percent: ["*CacheHit", "*Busy", "*Util", "*Utilization", "*Stalled", "*StalledBy*", "*Percent",
              LDSBankConflict, ALUPacking]
    ratio: ["[VSAFLGW]*[a-zUS]Insts", "Mean*", "*Latency", "*Ratio", "Avg*", "*Rate"]
  nvidia:
    ratio:
      ["*.ratio", "*.per_*", "*_per_*", "*.pct*", "*_utilization", "*_efficiency", "*_overhead",
       "*ipc", achieved_occupancy, "* Per *", "*Ipc*", "*Ratio*", "Avg. *"]
    bytes: ["*_bytes"]

# Nsight Compute's sections show these metrics under labels. Formulas use the metric's name.
labels:
  Elapsed Cycles: gpc__cycles_elapsed.max
  Achieved Occupancy: sm__warps_active.avg.pct_of_peak_sustained_active
  Executed Instructions: smsp__inst_executed.sum
  L1/TEX Hit Rate: l1tex__t_sector_hit_rate.pct
  L1 Hit Rate: l1tex__t_sector_hit_rate.pct
  L2 Hit Rate: lts__t_sector_hit_rate.pct
  Memory Throughput [bytes/s]: dram__bytes.sum.per_second

# Nsight Compute's device attributes, as our device properties.
attributes:
  device__attribute_multiprocessor_count: compute_units
  device__attribute_warp_size: wave_size
  device__attribute_max_threads_per_multiprocessor: threads_per_compute_unit
  device__attribute_max_registers_per_multiprocessor: registers_per_compute_unit
  device__attribute_max_shared_memory_per_multiprocessor: shared_bytes_per_compute_unit
  device__attribute_max_blocks_per_multiprocessor: groups_per_compute_unit
  device__attribute_l2_cache_size: l2_bytes
  device__attribute_clock_rate: clock_khz
  device__attribute_memory_clock_rate: memory_clock_khz
  device__attribute_global_memory_bus_width: memory_bus_bits
  "# SMs": compute_units

# The chip, or the family of chips, of each compute capability.
capabilities:
  "7.0": gv100
  "7.2": gv11b
  "7.5": tu1xx
  "8.0": ga100
  "8.6": ga10x
  "8.7": ga10b
  "8.9": ad10x
  "9.0": gh100
  "10.0": gb100
  "10.3": gb110
  "12.0": gb20x
  "12.1": gb20b

# PyTorch gives an AMD chip's version without its last figure, so only these are certain.
amd_capabilities:
  "9.4": gfx942
  "9.5": gfx950

# The device properties in torch.profiler's traces, and in Nsight Systems' exports, as ours.
torch_properties:
  numSms: compute_units
  warpSize: wave_size
  maxThreadsPerMultiprocessor: threads_per_compute_unit
  regsPerMultiprocessor: registers_per_compute_unit
  sharedMemPerMultiprocessor: shared_bytes_per_compute_unit
nsys_properties:
  smCount: compute_units
  threadsPerWarp: wave_size
  maxWarpsPerSm * threadsPerWarp: threads_per_compute_unit
  maxRegistersPerSm: registers_per_compute_unit
  maxShmemPerSm: shared_bytes_per_compute_unit
  maxBlocksPerSm: groups_per_compute_unit
  l2CacheSize: l2_bytes
  clockRate / 1000: clock_khz

# Formats that are not read. The first that fits is named: by a database's `tables`, by the first
# bytes (`magic`), by text that the start `holds`, or by `names`.
unread:
  - is: an analysis database of rocprofiler-compute
    tables: [compute_kernel, compute_workload]
    remedy: give the workload's folder instead, the one with sysinfo.csv
  - is: a database of nvprof or the Visual Profiler
    tables: [CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, StringTable]
    remedy: import what `nvprof -i FILE --print-gpu-trace --csv` prints
  - is: a database of rocmProfileData (rpd)
    tables: [rocpd_op]
    remedy: profile with `rocprofv3 --kernel-trace`, and import its database
  - is: a database of rocprof
    tables: [KERN, OPS]
    remedy: import the CSV file beside it
  - is: a report of Nsight Systems
    holds: [NVIDIA Tegra Profiler Report]
    names: ["*.nsys-rep", "*.qdrep", "*.qdstrm"]
    remedy: run `nsys export --type sqlite FILE`, and import that
  - is: the source page of Nsight Compute
    holds: [Warp Stall Sampling, '"Address","Source"', "Address,Source", '"Line No","Source"']
    remedy: export the raw or the details page, as with `ncu -i FILE --csv --page raw`
  - is: the output of `nsys stats` in columns, with its names cut short
    holds: [CUDA GPU Kernel Summary, CUDA Kernel Statistics]
    remedy: add --format csv, or import the .sqlite file that it made
  - is: the output of Intel's unitrace or onetrace
    holds: ["=== Device Timing Summary ===", "=== Device Timing Results: ==="]
    remedy: gputally can time an OpenCL or Vulkan program on that GPU itself
  - is: torch.profiler's table, with rounded times and names cut short
    holds: [Self CPU time total, Self CUDA %]
    remedy: import what export_chrome_trace() writes
  - is: an execution trace of PyTorch, with no times
    holds: ['"ctrl_deps"']
    remedy: import what torch.profiler's export_chrome_trace() writes
  - is: a Chrome trace that is not torch.profiler's
    holds: ['"traceEvents"', '"ph":']
    remedy: import the profiler's own CSV or database
  - is: a Perfetto trace
    names: ["*.pftrace", "*.perfetto-trace"]
    remedy: import the profiler's own CSV or database
  - is: a profile of XLA's (JAX or TensorFlow)
    names: ["*.xplane.pb"]
    remedy: run the program under `gputally trace`
  - is: an OTF2 trace
    names: ["*.otf2"]
    remedy: have rocprofv3 write rocpd or csv
  - is: a capture of Radeon GPU Profiler
    names: ["*.rgp"]
    remedy: run the program under `gputally stat`
  - is: an archive or a workbook
    magic: ["504b0304", "d0cf11e0"]
    names: ["*.tar", "*.tar.*", "*.tgz"]
    remedy: unpack it, or save it as CSV
  - is: compressed with something other than one gzip or zstd
    magic: ["fd377a585a", "425a68", "04224d18", "1f8b", "28b52ffd"]
    remedy: unpack it, or pipe it into `gputally import -`
