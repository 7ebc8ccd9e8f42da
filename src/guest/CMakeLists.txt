gt_add_room(guest USES shared)
set_target_properties(gt-guest PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
