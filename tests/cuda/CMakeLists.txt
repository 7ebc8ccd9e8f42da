# A stand-in for the CUDA driver and for the parts of CUPTI that need a GPU, in one library. It
# links the real CUPTI, whose host API then answers for chips, metrics and passes.
if(GT_CUPTI_INCLUDE)
  find_library(GT_CUPTI_LIBRARY cupti HINTS ${GT_CUPTI_INCLUDE}/.. PATH_SUFFIXES lib64 lib)
endif()
if(NOT GT_CUDA_INCLUDE OR NOT GT_CUPTI_LIBRARY)
  return()
endif()

add_library(standin-cuda SHARED driver.c callbacks.c activity.c range_profiler.c)
target_include_directories(standin-cuda SYSTEM PUBLIC ${GT_CUDA_INCLUDE} ${GT_CUPTI_INCLUDE} ${GT_GENERATED}/cupti)
target_compile_options(standin-cuda PRIVATE -Wno-unused-parameter)
target_link_libraries(standin-cuda PRIVATE -Wl,--no-as-needed ${GT_CUPTI_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})
# As in CUPTI, its functions call each other directly.
target_link_options(standin-cuda PRIVATE -Wl,-Bsymbolic-functions)
set_target_properties(standin-cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/cuda)

# The collector looks for CUPTI's own libraries beside the one that it was given.
get_filename_component(folder ${GT_CUPTI_LIBRARY} DIRECTORY)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/cuda)
foreach(name libnvperf_host.so libnvperf_target.so)
  file(CREATE_LINK ${folder}/${name} ${PROJECT_BINARY_DIR}/cuda/${name} SYMBOLIC)
endforeach()

add_library(standin-profiler MODULE profiler.c)
target_compile_options(standin-profiler PRIVATE -Wno-unused-parameter)
target_link_libraries(standin-profiler standin-cuda -Wl,-z,now,-z,relro ${CMAKE_DL_LIBS})
set_target_properties(standin-profiler PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/cuda)

add_executable(driver_script script.c ../workloads/sanitizer_options.c)
target_link_libraries(driver_script standin-cuda Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(driver_script PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/workloads)
