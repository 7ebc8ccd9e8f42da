# Oclgrind is found when a program is run, so the build needs none of it.
gt_add_backend(sim ORDER 90)
