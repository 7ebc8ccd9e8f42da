# Each NAME.c here is a libFuzzer target. `make fuzz` builds them with clang, and runs them.
file(GLOB targets CONFIGURE_DEPENDS *.c)
foreach(source ${targets})
  get_filename_component(name ${source} NAME_WE)
  if(GT_FUZZ)
    add_executable(fuzz-${name} ${source})
    target_link_libraries(fuzz-${name} gt-cli gt-guest -fsanitize=fuzzer)
    set_target_properties(fuzz-${name} PROPERTIES OUTPUT_NAME ${name}
                          RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
  else()
    # Compiled in every build with tests, so that they do not rot.
    add_library(fuzz-${name} OBJECT ${source})
  endif()
endforeach()
