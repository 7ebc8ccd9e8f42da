# What `report` says of bottlenecks. docs/bottlenecks.md describes the keys.
#
# A name in a formula is a fact of the row, one of `metrics`, a property of the device, or a fact
# of a section, in that order. Every value is at least 0, and one that is missing or suspect may be
# anything from there up. A rule fires only if its conditions hold whatever such values are.
metrics: [instructions, cycles, occupancy, dram_read_bytes, dram_write_bytes, dram_bandwidth,
          shared_bank_conflicts, issue_busy, matrix_busy, fp64_busy, l1_busy, l2_busy,
          l2_lookup_busy, bytes_per_load, bytes_per_store, spill_share]

# `sections` are as in known/devices.yaml, and serve where that file has no value.
sections:
  - facts:
      saturated: 70 # percent of a peak
      dram_saturated: 65 # no kernel reaches the rate of the pins
      peak_bandwidth: {first: [peak_bytes_per_second, rated_bandwidth], unit: bytes/s}
      peak_fp32: {first: [peak_flops_fp32, compute_units * fp32_per_clock * clock_hz]}
      peak_matrix: compute_units * matrix_per_clock * clock_hz

      # The launches that were counted may be unlike those that were timed.
      counted_seconds: (dram_read_bytes + dram_write_bytes) / dram_bandwidth
      dram_use: {formula: 100 * dram_bandwidth / peak_bandwidth, unit: percent}
      l2_use: {most: [l2_busy, l2_lookup_busy], unit: percent}
      issue_use: {formula: issue_busy, unit: percent}
      arithmetic_use: {most: [issue_use, matrix_busy, fp64_busy], unit: percent}
      useful: {most: [dram_use, arithmetic_use]}
      busiest: {most: [dram_use, l2_use, l1_busy, arithmetic_use], unit: percent}

      groups: {formula: work_items / group_size, round: up}
      waves_in_group: {formula: group_size / wave_size, round: up}
      lanes_in_group: waves_in_group * wave_size
      lane_use: {formula: 100 * group_size / lanes_in_group, unit: percent}
      groups_that_fit:
        least: [groups_per_compute_unit, threads_per_compute_unit / lanes_in_group,
                groups_by_registers, groups_by_shared]
        round: down
      groups_at_once: groups_that_fit * compute_units
      rounds: groups / groups_at_once
      whole_rounds: {formula: rounds, round: up}
      tail: {least: [rounds, 0.75 * whole_rounds / rounds]}
      last_round: groups - (whole_rounds - 1) * groups_at_once
      most_occupancy:
        formula: 100 * groups_that_fit * lanes_in_group / threads_per_compute_unit
        unit: percent

      widest_access: {formula: 16 * wave_size, unit: bytes}
      narrow_access: {formula: 4 * wave_size, unit: bytes}
      bytes_per_access: {most: [bytes_per_load, bytes_per_store], unit: bytes}
      conflict_share:
        formula: 100 * shared_bank_conflicts / (cycles * compute_units)
        unit: percent
      spilling: {first: [spill_share / 20, scratch_bytes / 128]}

  - chips: ["gv1*", "tu1*", "ga1*", "ad1*", "gh1*", "gb*"]
    facts:
      # The highest clock is assumed, so this errs on the low side.
      issue_use:
        first: [issue_busy, 100 * instructions / (4 * compute_units * clock_hz * counted_seconds)]
        unit: percent
      register_granules: {formula: registers / 8, round: up}
      groups_by_registers: registers_per_compute_unit / (8 * register_granules * lanes_in_group)
      groups_by_shared: shared_bytes_per_compute_unit / (shared_bytes + 1024)

  - chips: [ga100, "gh1*", "gb1*", gfx942]
    facts: {peak_tf32: peak_matrix / 2}

  - chips: ["gfx*"]
    facts:
      l2_use: {formula: l2_lookup_busy, unit: percent}
      arithmetic_use: {most: [issue_use, matrix_busy], unit: percent}

  # With no clock, an instruction stands for a cycle.
  - chips: [sim]
    facts:
      conflict_share:
        formula: 100 * shared_bank_conflicts / (shared_bank_conflicts + instructions)
        unit: percent

# A `limit` says what holds a kernel back, and a `cause` names a fault in it. A rule is silent if
# one of `unless` is known to hold. A sentence of `because` is left out if a value in it is unknown.
# `gain` is the most of the kernel's time that could go, in percent.
rules:
  launch_overhead:
    kind: limit
    title: Launch overhead
    when: [time < 4000, launches - launches_in_graphs > 99]
    unless: [busiest > 50]
    because:
      - Its {launches} launches take {time} each, which is about what it costs to start one.
    gain: 100 - useful
    try: Batch the work into fewer launches, fuse the kernel with its neighbours, or use a graph.

  dram:
    kind: limit
    title: DRAM bandwidth
    when: [dram_use > dram_saturated]
    unless: [busiest > dram_use + 15]
    because:
      - It moves {dram_bandwidth}, which is {dram_use} of the device's {peak_bandwidth}.
      - A launch reads {dram_read_bytes} and writes {dram_write_bytes}.
    gain: 100 - dram_use
    short_of: moving fewer bytes
    try: >-
      Fuse it with the kernel that makes or uses its data, use smaller types, or work in tiles that
      stay in the L2.

  l2_cache:
    kind: limit
    title: L2 bandwidth
    when: [l2_use > saturated]
    unless: [dram_use > l2_use]
    because: ["The L2 runs at {l2_use} of its peak.", "DRAM runs at {dram_use}."]
    gain: 100 - l2_use
    short_of: asking less of the L2
    try: Let each group reuse what it loads, in shared memory or in a span that fits the L1.

  l1_cache:
    kind: limit
    title: L1 and shared memory bandwidth
    when: [l1_busy > saturated]
    because: ["The path through the L1 is busy {l1_busy} of the time."]
    gain: 100 - l1_busy
    short_of: making fewer accesses
    try: Keep reused values in registers, and load 16 bytes at a time.

  arithmetic:
    kind: limit
    title: Arithmetic
    when: [arithmetic_use > saturated]
    because:
      - Its busiest arithmetic unit runs at {arithmetic_use} of its peak.
      - Instructions issue at {issue_use} of the peak, and the matrix cores run at {matrix_busy}.
    gain: 100 - arithmetic_use
    short_of: doing less arithmetic
    try: >-
      Use lower precision, the matrix cores or fast-math functions, and move what does not change
      out of loops.

  small_launch:
    kind: limit
    title: Too small a launch
    when: [groups < 0.6 * compute_units, time > 4000]
    unless: [busiest > saturated]
    because: ["It has work for {groups} of the {compute_units} compute units."]
    gain: 100 - 100 * groups / compute_units
    try: Split the work over more groups, or run other work beside it on a second queue.

  occupancy:
    kind: limit
    title: Low occupancy
    when: [busiest < 50, occupancy < 35, groups > 0.6 * compute_units, time > 4000]
    because:
      - Its waves fill {occupancy} of a compute unit, too few to hide their waits, and nothing that
        was counted runs above {busiest} of its peak.
      - With {registers} registers a thread and {shared_bytes} of shared memory a group, the most
        is {most_occupancy}.
    gain: 100 - busiest
    try: >-
      Use fewer registers or less shared memory if they set the limit; otherwise launch more
      threads.

  latency:
    kind: limit
    title: Latency
    when: [busiest < 50, occupancy > 35, groups > 0.6 * compute_units, time > 4000]
    because:
      - Nothing that was counted runs above {busiest} of its peak, though waves fill {occupancy} of a
        compute unit, so they mostly wait.
    gain: 100 - busiest
    try: >-
      Give each thread several loads that do not depend on each other, load 16 bytes at a time, and
      use fewer barriers.

  balanced:
    kind: limit
    title: No single limit
    when: [busiest > 50, busiest < saturated, dram_use < dram_saturated,
           groups > 0.6 * compute_units]
    unless: [tail > 1]
    because:
      - DRAM runs at {dram_use} of its peak, the L2 at {l2_use}, the L1 at {l1_busy} and arithmetic
        at {arithmetic_use}.
    gain: 100 - busiest
    short_of: doing less work
    try: Give each thread more work that is independent, so that loads and arithmetic overlap.

  uncoalesced:
    kind: cause
    title: Uncoalesced access
    when: [bytes_per_access > 1.3 * widest_access]
    unless: [arithmetic_use > saturated]
    because:
      - A wave's load or store touches {bytes_per_access} of cache. Adjacent floats would touch
        {narrow_access}, and the widest vectors {widest_access}.
    gain: 100 - 100 * narrow_access / bytes_per_access
    try: >-
      Have neighbouring threads use neighbouring addresses: swap the indices, store structures as
      arrays, or transpose through shared memory.

  bank_conflicts:
    kind: cause
    title: Bank conflicts
    when: [conflict_share > 20]
    because:
      - Threads that meet in a bank cost {shared_bank_conflicts} extra turns, {conflict_share} of
        its cycles.
    gain: conflict_share
    try: Pad each row of the shared array by one element, or swizzle its index.

  spills:
    kind: cause
    title: Spills
    when: [spilling > 1]
    because:
      - Each thread keeps {scratch_bytes} in memory and not in registers.
      - That makes {spill_share} of the traffic in the L1.
    gain: spill_share
    try: >-
      Index small arrays with constants, by unrolling their loops, or allow more registers through
      the launch bounds.

  partial_wave:
    kind: cause
    title: A partial last wave of groups
    when: [tail > 1, time > 10000]
    unless: [busiest > 80]
    because:
      - The device holds {groups_at_once} of its {groups} groups at once, which leaves {last_round}
        for the last of {whole_rounds} rounds.
    gain: 100 - 100 * rounds / whole_rounds
    try: Size the grid to whole rounds and loop inside it, or use many more and smaller groups.

  group_size:
    kind: cause
    title: A poor group size
    when: [lane_use < 76, groups > 15]
    because: ["Groups of {group_size} fill {lane_use} of the lanes in waves of {wave_size}."]
    gain: 100 - lane_use
    try: Make the group size a multiple of the wave size, such as 128 or 256.
