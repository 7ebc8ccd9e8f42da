gt_add_room(analysis USES metrics run)
