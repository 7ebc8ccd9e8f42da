gt_add_backend(amd ORDER 20)
gt_add_known_api(hip)
