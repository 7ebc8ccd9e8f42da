# The library gt-NAME, of the C files in the current folder and below. USES names the rooms that it
# links, and EXCLUDE is a regular expression for paths that are built otherwise.
function(gt_add_room name)
  cmake_parse_arguments(ARG "" "EXCLUDE" "USES;LIBRARIES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
  if(ARG_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${ARG_EXCLUDE})
  endif()
  add_library(gt-${name} STATIC ${sources})
  list(TRANSFORM ARG_USES PREPEND gt-)
  target_link_libraries(gt-${name} PUBLIC ${ARG_USES})
  gt_link_static(gt-${name} ${ARG_LIBRARIES})
endfunction()

# Writes generated/NAME.inc with a line MACRO(stem) for each C file of a folder, so that a new file
# there is a new row of the table. Sets MACRO_NAMES to the stems as prose.
function(gt_write_folder_table name macro folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  set(rows "")
  set(stems "")
  foreach(source ${sources})
    get_filename_component(stem ${source} NAME_WE)
    string(APPEND rows "${macro}(${stem})\n")
    list(APPEND stems ${stem})
  endforeach()
  file(CONFIGURE OUTPUT ${GT_GENERATED}/${name}.inc CONTENT "${rows}")
  list(JOIN stems ", " ${macro}_NAMES)
  set(${macro}_NAMES ${${macro}_NAMES} PARENT_SCOPE)
endfunction()
