add_library(opencl-stand-in MODULE stand_in.c)
target_compile_definitions(opencl-stand-in PRIVATE CL_TARGET_OPENCL_VERSION=300)
set_target_properties(opencl-stand-in PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/workloads)

# It is preloaded, so it takes no sanitizer.
add_library(steady-clock MODULE steady_clock.c)
target_compile_options(steady-clock PRIVATE -fno-sanitize=all)
target_link_options(steady-clock PRIVATE -fno-sanitize=all)
target_link_libraries(steady-clock Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(steady-clock PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/workloads)
