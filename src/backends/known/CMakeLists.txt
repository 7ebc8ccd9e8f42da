# gputally-known is no back end. It is here because it names the vendors' APIs.
add_executable(gputally-known main.c cuda.c hip.c)
target_link_libraries(gputally-known gt)
target_link_options(gputally-known PRIVATE -Wl,--as-needed)
target_compile_definitions(gputally-known PRIVATE GT_KNOWN_SOURCES="${CMAKE_CURRENT_SOURCE_DIR}/"
  GT_KNOWN_BUILT="${CMAKE_CURRENT_BINARY_DIR}/")
set_source_files_properties(main.c PROPERTIES OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl)
set_source_files_properties(cuda.c PROPERTIES OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/kernels.ptx)
set_target_properties(gputally-known PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GT_COLLECTOR_FOLDER})
install(TARGETS gputally-known RUNTIME DESTINATION ${GT_COLLECTOR_FOLDER})

if(GT_OPENCL_INCLUDE)
  target_sources(gputally-known PRIVATE opencl.c)
  target_compile_definitions(gputally-known PRIVATE
    GT_KNOWN_OPENCL CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS)
endif()
