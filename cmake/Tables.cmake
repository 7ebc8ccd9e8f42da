# Writes generated/NAME.inc with a line MACRO(stem) for each C file of a folder, so that a new file
# there is a new row of the table.
function(gt_write_folder_table name macro folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  set(rows "")
  foreach(source ${sources})
    get_filename_component(stem ${source} NAME_WE)
    string(APPEND rows "${macro}(${stem})\n")
  endforeach()
  file(CONFIGURE OUTPUT ${GT_GENERATED}/${name}.inc CONTENT "${rows}")
endfunction()
