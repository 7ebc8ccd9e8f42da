function(gt_add_timeline_program name)
  add_executable(workloads-${name} ${name}.c)
  set_target_properties(workloads-${name} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/workloads)
endfunction()

gt_add_timeline_program(timeline_script)
target_link_libraries(workloads-timeline_script gt-guest)
gt_add_timeline_program(without_call)
if(TARGET gputally-nvidia)
  gt_add_timeline_program(nvtx_ranges)
  target_include_directories(workloads-nvtx_ranges SYSTEM PRIVATE ${GT_CUDA_INCLUDE})
  target_link_libraries(workloads-nvtx_ranges ${CMAKE_DL_LIBS})
endif()
