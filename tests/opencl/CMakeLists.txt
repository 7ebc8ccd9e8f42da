add_library(opencl-stand-in MODULE stand_in.c)
target_compile_definitions(opencl-stand-in PRIVATE CL_TARGET_OPENCL_VERSION=300)
set_target_properties(opencl-stand-in PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/workloads)
