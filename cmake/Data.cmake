# Puts files inside a target, as the table that src/base/data.h declares: those of data/, and the
# sources that are not C, each under the name of its folder.
function(gt_embed_data target)
  set(code "#include \"base/data.h\"\n")
  set(rows "")
  set(files "")
  foreach(place =data completion/=src/cli/completion html/=src/formats/out/html/assets
                schema/=src/run/schema rocpd/=src/formats/rocprof/schema)
    string(REGEX MATCH "(.*)=(.*)" place ${place})
    set(prefix "${CMAKE_MATCH_1}")
    set(folder ${PROJECT_SOURCE_DIR}/${CMAKE_MATCH_2})
    file(GLOB_RECURSE paths CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*)
    foreach(path ${paths})
      string(MAKE_C_IDENTIFIER "gt_data_${prefix}${path}" symbol)
      string(APPEND code "__asm__(\".pushsection .rodata\\n${symbol}: "
             ".incbin \\\"${folder}/${path}\\\"\\n${symbol}_end: .byte 0\\n.popsection\");\n"
             "extern const char ${symbol}[] __attribute__((visibility(\"hidden\")));\n"
             "extern const char ${symbol}_end[] __attribute__((visibility(\"hidden\")));\n")
      string(APPEND rows "{\"${prefix}${path}\", ${symbol}, ${symbol}_end},\n")
      list(APPEND files ${folder}/${path})
    endforeach()
  endforeach()
  string(APPEND code "const struct gt_data_file gt_data_files[] = {\n${rows}{0}};\n")
  file(CONFIGURE OUTPUT ${GT_GENERATED}/data_files.c CONTENT "${code}" @ONLY)
  set_source_files_properties(${GT_GENERATED}/data_files.c PROPERTIES OBJECT_DEPENDS "${files}")
  target_sources(${target} PRIVATE ${GT_GENERATED}/data_files.c)
endfunction()
