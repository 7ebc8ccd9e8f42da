if(GT_CUDA_INCLUDE AND GT_CUPTI_INCLUDE)
  # cupti_profiler_host.h includes C++'s <string> and uses nothing of it.
  file(CONFIGURE OUTPUT ${GT_GENERATED}/cupti/string CONTENT "")
  gt_add_backend(nvidia ORDER 10 INCLUDES ${GT_CUDA_INCLUDE} ${GT_CUPTI_INCLUDE} ${GT_GENERATED}/cupti)
  gt_add_known_api(cuda EMBEDS ${CMAKE_CURRENT_LIST_DIR}/known/kernels.ptx)
else()
  gt_leave_out_backend(nvidia "the headers of CUDA and CUPTI 12.6 or later were missing")
endif()
