# A stand-in for ROCm. rocm/FAMILY/ is an installation, and rocm/runtime/ serves all of them.
set(out ${PROJECT_BINARY_DIR}/rocm)

add_library(standin-hsa SHARED runtime.c hsa.c queue.c gpu.c)
target_compile_options(standin-hsa PRIVATE -Wno-unused-parameter)
target_link_libraries(standin-hsa Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(standin-hsa PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
set_target_properties(standin-hsa PROPERTIES OUTPUT_NAME hsa-runtime64 SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${out}/runtime)

set(chips "gfx906 gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1150 gfx1151 gfx1201 gfx1250")
foreach(family 62 63 70)
  add_library(standin-sdk-${family} MODULE sdk.c sdk_counting.c sdk_definitions.c)
  target_link_libraries(standin-sdk-${family} standin-hsa)
  target_compile_definitions(standin-sdk-${family} PRIVATE FAMILY=${family}
                             COUNTER_TABLE="${PROJECT_SOURCE_DIR}/data/amd/counters.tsv")
  target_compile_options(standin-sdk-${family} PRIVATE -O0 -Wno-missing-prototypes -Wno-unused-parameter)
  set_target_properties(standin-sdk-${family} PROPERTIES OUTPUT_NAME rocprofiler-sdk
                        LIBRARY_OUTPUT_DIRECTORY ${out}/${family}/lib)
  foreach(name counter_defs config)
    file(CONFIGURE OUTPUT ${out}/${family}/share/rocprofiler-sdk/${name}.yaml
         CONTENT "rocprofiler-sdk: {counters: []}\n# It knows ${chips} and no other.\n")
  endforeach()
endforeach()

# It is preloaded into every process, so it takes no sanitizer.
add_library(standin-amdgpu MODULE amdgpu.c)
target_compile_options(standin-amdgpu PRIVATE -fno-sanitize=all)
target_link_options(standin-amdgpu PRIVATE -fno-sanitize=all)
set_target_properties(standin-amdgpu PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${out}/runtime)

add_executable(rocm_script script.c)
target_link_libraries(rocm_script standin-hsa Threads::Threads)
set_target_properties(rocm_script PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/workloads)
