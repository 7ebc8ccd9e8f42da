# The chips that `--backend sim` can play. Sizes are the makers' published ones; ways, hashing and
# policies are the model's own. src/backends/sim/chip.h says what each number means, and a number
# that is left out is 0. A chip takes the numbers of the one that it is `like`, and then its own.
default: gfx1100
# Where a product differs from the one that stands for its chip.
products:
  RX 7900 XT: {name: Radeon RX 7900 XT, compute_units: 84}
  RX 7900 GRE: {name: Radeon RX 7900 GRE, compute_units: 80}
  RX 6800 XT: {name: Radeon RX 6800 XT, compute_units: 72}
  RX 9070: {name: Radeon RX 9070, compute_units: 56}
chips:
  gfx1100:
    name: Radeon RX 7900 XTX
    vendor: amd
    wave_size: 32
    compute_units: 96
    threads_per_compute_unit: 1024
    groups_per_compute_unit: 16
    shared_bytes_per_compute_unit: 65536
    l1_bytes: 32768
    l1_line: 128
    l1_sector: 128
    l1_ways: 32
    middle_count: 12
    middle_bytes: 262144
    l2_count: 1
    l2_bytes: 6291456
    l2_ways: 16
    l2_sector: 128
    dram_grain: 128
    writes_back_after_launch: 1
  gfx1030:
    like: gfx1100
    name: Radeon RX 6900 XT
    compute_units: 80
    l1_bytes: 16384
    middle_count: 8
    middle_bytes: 131072
    l2_bytes: 4194304
  gfx1201:
    like: gfx1100
    name: Radeon RX 9070 XT
    compute_units: 64
    middle_count: 0
    l2_bytes: 8388608
  gfx90a:
    name: Instinct MI210
    vendor: amd
    wave_size: 64
    compute_units: 104
    threads_per_compute_unit: 2048
    groups_per_compute_unit: 16
    shared_bytes_per_compute_unit: 65536
    l1_bytes: 16384
    l1_line: 64
    l1_sector: 64
    l1_ways: 64
    l2_count: 1
    l2_bytes: 8388608
    l2_ways: 16
    l2_sector: 64
    dram_grain: 64
    writes_back_after_launch: 1
  gfx908:
    like: gfx90a
    name: Instinct MI100
    compute_units: 120
    threads_per_compute_unit: 2560
  gfx942:
    like: gfx90a
    name: Instinct MI300X
    compute_units: 304
    l1_bytes: 32768
    l1_line: 128
    l1_sector: 128
    l2_count: 8
    l2_bytes: 4194304
    l2_sector: 128
    dram_grain: 128
  gfx950:
    like: gfx942
    name: Instinct MI355X
    compute_units: 256
    shared_bytes_per_compute_unit: 163840
  gh100:
    name: H100 SXM
    vendor: nvidia
    wave_size: 32
    compute_units: 132
    threads_per_compute_unit: 2048
    groups_per_compute_unit: 32
    shared_bytes_per_compute_unit: 233472
    l1_bytes: 229376
    l1_line: 128
    l1_sector: 32
    l1_ways: 32
    l1_holds_shared: 1
    l1_keeps_stores: 1
    l2_count: 2
    l2_bytes: 26214400
    l2_ways: 16
    l2_sector: 32
    l2_has_homes: 1
    l2_hits_by_line: 1
    dram_grain: 64
  ga100:
    like: gh100
    name: A100
    compute_units: 108
    shared_bytes_per_compute_unit: 167936
    l1_bytes: 163840
    l2_bytes: 20971520
  ad102:
    like: gh100
    name: GeForce RTX 4090
    compute_units: 128
    threads_per_compute_unit: 1536
    groups_per_compute_unit: 24
    shared_bytes_per_compute_unit: 102400
    l1_bytes: 102400
    l2_count: 1
    l2_bytes: 75497472
    l2_has_homes: 0
    dram_grain: 32
