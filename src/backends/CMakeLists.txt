gt_add_room(backends EXCLUDE / USES metrics)

# Each back end adds to this program the kernels of its API.
add_executable(gputally-known known/main.c known/module_api.c)
target_link_libraries(gputally-known gt-backends)
target_link_options(gputally-known PRIVATE -Wl,--as-needed)
target_compile_definitions(gputally-known PRIVATE GT_KNOWN_SOURCES="${CMAKE_CURRENT_SOURCE_DIR}/"
                           GT_KNOWN_BUILT="${CMAKE_CURRENT_BINARY_DIR}/")
set_source_files_properties(known/main.c PROPERTIES
                            OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/known/kernels.cl)
set_target_properties(gputally-known PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GT_COLLECTOR_FOLDER})
install(TARGETS gputally-known RUNTIME DESTINATION ${GT_COLLECTOR_FOLDER})

file(GLOB backends CONFIGURE_DEPENDS */backend.cmake)
foreach(backend ${backends})
  include(${backend})
endforeach()
gt_write_backend_tables()
