# Chips, by the start of their names, that stop the clock of some counter blocks unless the
# performance level is one of the profile_* ones. Those counters then read 0 with no error.
# Reported in rocprofiler-sdk's issues 47 and 57, and in rocm-systems' issue 5953.
gated: [gfx11, gfx12]
