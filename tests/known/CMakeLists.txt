# A stand-in for HIP and hiprtc, on which the known kernels run over the stand-in ROCm.
foreach(name amdhip64 hiprtc)
  add_library(standin-${name} MODULE hip.c)
  target_link_libraries(standin-${name} standin-hsa)
  target_compile_options(standin-${name} PRIVATE -Wno-missing-prototypes -Wno-unused-parameter)
  set_target_properties(standin-${name} PROPERTIES OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/rocm/hip)
endforeach()
