find_package(Threads REQUIRED)
# The ledger is searched with the trigram tokenizer.
find_package(SQLite3 3.34 REQUIRED)

# Finds a library, static where there is one, so that the command can be copied to other machines.
function(gt_find_static variable name)
  find_library(GT_LIBRARY_${name} NAMES lib${name}.a ${name})
  if(NOT GT_LIBRARY_${name})
    message(FATAL_ERROR "lib${name} is missing; `make setup` installs what the build needs")
  endif()
  set(${variable} ${GT_LIBRARY_${name}} PARENT_SCOPE)
endfunction()

function(gt_link_static target)
  foreach(name ${ARGN})
    gt_find_static(library ${name})
    target_link_libraries(${target} PUBLIC ${library})
  endforeach()
endfunction()

set(GT_CUDA_ROOTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda /opt/cuda)
find_path(GT_CUDA_INCLUDE cuda.h HINTS ${GT_CUDA_ROOTS} PATH_SUFFIXES include)
find_path(GT_CUPTI_INCLUDE cupti_range_profiler.h HINTS ${GT_CUDA_ROOTS}
          PATH_SUFFIXES include extras/CUPTI/include)
find_program(GT_NVCC nvcc HINTS ${GT_CUDA_ROOTS} PATH_SUFFIXES bin)
find_path(GT_OPENCL_INCLUDE CL/cl_layer.h)
find_library(GT_OPENCL_LIBRARY OpenCL)

# A program to be profiled: an example or a test's workload. It lands in `folder` of the build.
function(gt_add_opencl_program folder source)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${folder}-${name} ${source})
  if(GT_SANITIZE)
    target_sources(${folder}-${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests/workloads/sanitizer_options.c)
  endif()
  target_compile_definitions(${folder}-${name} PRIVATE CL_TARGET_OPENCL_VERSION=300)
  target_link_libraries(${folder}-${name} ${GT_OPENCL_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(${folder}-${name} PROPERTIES OUTPUT_NAME ${name} SKIP_BUILD_RPATH ON
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
endfunction()

# The same for CUDA, as PTX for any chip from Turing on. It is built by the target cuda-programs.
add_custom_target(cuda-programs)
function(gt_add_cuda_program folder source)
  get_filename_component(name ${source} NAME_WE)
  set(program ${PROJECT_BINARY_DIR}/${folder}/${name})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  add_custom_command(OUTPUT ${program} DEPENDS ${source}
                     COMMAND ${GT_NVCC} -O2 -arch=sm_75 -o ${program} ${source} -ldl)
  add_custom_target(${folder}-${name} DEPENDS ${program})
  add_dependencies(cuda-programs ${folder}-${name})
endfunction()
