# The part of base that collectors link too.
file(GLOB shared CONFIGURE_DEPENDS shared/*.c)
add_library(gt-shared STATIC ${shared})
gt_link_static(gt-shared iberty)
target_link_libraries(gt-shared PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(gt-shared PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)

gt_add_room(base EXCLUDE "^shared/" USES shared LIBRARIES yaml json-c)
target_link_libraries(gt-base PUBLIC m)
gt_embed_data(gt-base)
