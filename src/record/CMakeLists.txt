gt_add_room(record USES analysis backends LIBRARIES dw elf z lzma bz2)
# elfutils needs it from 0.189 on, where it was built with it.
find_library(GT_LIBRARY_zstd NAMES libzstd.a)
if(GT_LIBRARY_zstd)
  gt_link_static(gt-record zstd)
endif()
