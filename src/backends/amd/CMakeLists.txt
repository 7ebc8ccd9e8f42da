gt_add_backend(amd ORDER 20)
