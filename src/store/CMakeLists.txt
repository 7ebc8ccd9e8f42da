gt_link_static(gt json-c)
