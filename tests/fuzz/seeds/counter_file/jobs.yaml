jobs:
  - pmc: [SQ_WAVES]
    kernel_iteration_range: ["[1-2]", 4]
  - pmc_groups: [[A], [B]]
