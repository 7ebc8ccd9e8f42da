metrics:
  a: b / 2
  b: {formula: waves, unit: count, chips: [gfx9*]}
  c: {architectures: {gfx90a/gfx908: {block: SQ, event: 4}}}
