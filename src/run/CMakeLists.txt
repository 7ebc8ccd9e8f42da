gt_add_room(run USES base LIBRARIES sqlite3)
