find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_library(GT_CMOCKA cmocka REQUIRED)

# unit/NAME.c is a cmocka program. It may use the command's rooms and the collectors' shared one.
file(GLOB units CONFIGURE_DEPENDS unit/*.c)
foreach(source ${units})
  get_filename_component(name ${source} NAME_WE)
  add_executable(unit-${name} ${source})
  target_link_libraries(unit-${name} gt-cli gt-guest ${GT_CMOCKA})
  target_compile_definitions(unit-${name} PRIVATE GT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  set_target_properties(unit-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unit)
  add_test(NAME unit.${name} COMMAND unit-${name})
  set_tests_properties(unit.${name} PROPERTIES LABELS unit TIMEOUT 120 SKIP_RETURN_CODE 77
                       ENVIRONMENT "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache")
endforeach()

# e2e/, plain/ and gpu/ hold unittest modules, labelled by folder. plain/ is for programs of others,
# into which a sanitized collector cannot be loaded, and for what is too slow to run twice.
foreach(label e2e plain gpu)
  file(GLOB modules CONFIGURE_DEPENDS ${label}/test_*.py)
  foreach(module ${modules})
    get_filename_component(name ${module} NAME_WE)
    string(REGEX REPLACE "^test_" "${label}." name ${name})
    add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py
             ${PROJECT_BINARY_DIR} ${module})
    set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 300 SKIP_RETURN_CODE 77)
    if(label STREQUAL gpu)
      set_tests_properties(${name} PROPERTIES RESOURCE_LOCK gpu)
    endif()
  endforeach()
endforeach()

# CTest starts these first, so that none is left to run alone at the end.
set_tests_properties(e2e.untimed e2e.one_judge e2e.cuda_collector e2e.vulkan e2e.session e2e.trust
                     plain.docs plain.khronos_programs unit.nvidia_plan PROPERTIES COST 100)

file(GLOB opencl_workloads CONFIGURE_DEPENDS workloads/opencl_*.c)
foreach(source ${opencl_workloads})
  gt_add_opencl_program(workloads ${source})
endforeach()
file(GLOB cuda_workloads CONFIGURE_DEPENDS workloads/*.cu)
foreach(source ${cuda_workloads})
  if(GT_NVCC)
    gt_add_cuda_program(workloads ${source})
  endif()
endforeach()

# Stand-ins and other helpers of the tests that need building have folders of their own.
file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part ${parts})
  get_filename_component(folder ${part} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
