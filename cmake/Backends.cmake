# A library for the profiled program, lib/gputally/libgputally-NAME.so. It is never unloaded, since
# callbacks and threads of its own may outlive a dlclose().
function(gt_add_collector name)
  add_library(gputally-${name} MODULE ${ARGN})
  target_link_libraries(gputally-${name} gt-guest)
  target_link_options(gputally-${name} PRIVATE -Wl,--exclude-libs,ALL,-z,nodelete,--as-needed)
  set_target_properties(gputally-${name} PROPERTIES C_VISIBILITY_PRESET hidden
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GT_COLLECTOR_FOLDER})
  install(TARGETS gputally-${name} LIBRARY DESTINATION ${GT_COLLECTOR_FOLDER})
endfunction()

# Builds the back end in the folder NAME. host/ goes into the command and defines
# gt_backend_NAME, collector/ makes the collector, and the files beside them go into both.
# ORDER, two digits, is its place in the table.
function(gt_add_backend name)
  cmake_parse_arguments(ARG "" "ORDER" "INCLUDES;DEFINITIONS" ${ARGN})
  file(GLOB both CONFIGURE_DEPENDS ${name}/*.c)
  file(GLOB host CONFIGURE_DEPENDS ${name}/host/*.c)
  file(GLOB collector CONFIGURE_DEPENDS ${name}/collector/*.c)
  add_library(gt-${name} OBJECT ${host} ${both})
  target_sources(gt-backends PRIVATE $<TARGET_OBJECTS:gt-${name}>)
  gt_add_collector(${name} ${collector} ${both})
  foreach(target gt-${name} gputally-${name})
    target_include_directories(${target} SYSTEM PRIVATE ${ARG_INCLUDES})
    target_compile_definitions(${target} PRIVATE ${ARG_DEFINITIONS})
  endforeach()
  set_property(GLOBAL APPEND PROPERTY GT_BACKENDS "${ARG_ORDER}${name}")
endfunction()

# Adds the back end's known/API.c, which defines gt_known_API, to the program of known kernels.
function(gt_add_known_api api)
  cmake_parse_arguments(ARG "" "" "EMBEDS;DEFINITIONS" ${ARGN})
  set(source ${CMAKE_CURRENT_LIST_DIR}/known/${api}.c)
  target_sources(gputally-known PRIVATE ${source} ${ARG_EMBEDS})
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${ARG_EMBEDS}"
                              COMPILE_DEFINITIONS "${ARG_DEFINITIONS}")
  set_property(GLOBAL APPEND_STRING PROPERTY GT_KNOWN_APIS "GT_KNOWN_API(${api})\n")
endfunction()

# Notes a back end that cannot be built here, so that the command can say why it lacks it.
function(gt_leave_out_backend name why)
  message(STATUS "The ${name} back end is left out: ${why}")
  set_property(GLOBAL APPEND_STRING PROPERTY GT_LEFT_OUT "GT_LEFT_OUT(\"${name}\", \"${why}\")\n")
endfunction()

function(gt_write_backend_tables)
  get_property(backends GLOBAL PROPERTY GT_BACKENDS)
  get_property(left_out GLOBAL PROPERTY GT_LEFT_OUT)
  get_property(known_apis GLOBAL PROPERTY GT_KNOWN_APIS)
  list(SORT backends)
  list(TRANSFORM backends REPLACE "^[0-9][0-9](.*)$" "GT_BACKEND(\\1)\n")
  string(JOIN "" rows ${backends})
  file(CONFIGURE OUTPUT ${GT_GENERATED}/backends.inc CONTENT "${rows}")
  file(CONFIGURE OUTPUT ${GT_GENERATED}/backends_left_out.inc CONTENT "${left_out}")
  file(CONFIGURE OUTPUT ${GT_GENERATED}/known_apis.inc CONTENT "${known_apis}")
endfunction()
