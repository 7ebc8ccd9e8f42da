gt_add_room(metrics USES base)
