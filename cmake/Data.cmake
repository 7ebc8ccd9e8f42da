# Puts the files of data/ inside a target, as the table that src/core/data.h declares.
function(gt_embed_data target)
  file(GLOB_RECURSE paths CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/data data/*)
  list(SORT paths)
  set(code "#include \"core/data.h\"\n")
  set(rows "")
  set(files "")
  foreach(path ${paths})
    string(MAKE_C_IDENTIFIER "gt_data_${path}" symbol)
    string(APPEND code "__asm__(\".pushsection .rodata\\n${symbol}: "
           ".incbin \\\"${PROJECT_SOURCE_DIR}/data/${path}\\\"\\n${symbol}_end: .byte 0\\n.popsection\");\n"
           "extern const char ${symbol}[] __attribute__((visibility(\"hidden\")));\n"
           "extern const char ${symbol}_end[] __attribute__((visibility(\"hidden\")));\n")
    string(APPEND rows "{\"${path}\", ${symbol}, ${symbol}_end},\n")
    list(APPEND files ${PROJECT_SOURCE_DIR}/data/${path})
  endforeach()
  string(APPEND code "const struct gt_data_file gt_data_files[] = {\n${rows}{0}};\n")
  file(CONFIGURE OUTPUT ${GT_GENERATED}/data_files.c CONTENT "${code}" @ONLY)
  set_source_files_properties(${GT_GENERATED}/data_files.c PROPERTIES OBJECT_DEPENDS "${files}")
  target_sources(${target} PRIVATE ${GT_GENERATED}/data_files.c)
endfunction()
