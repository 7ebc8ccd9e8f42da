gt_add_room(doctor USES record)
