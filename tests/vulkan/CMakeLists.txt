# The Vulkan workload, and a layer that plays RADV's performance query and newer extensions.
find_library(GT_VULKAN_LIBRARY vulkan)
find_program(GT_GLSLANG glslangValidator)
if(NOT TARGET gputally-vulkan OR NOT GT_VULKAN_LIBRARY OR NOT GT_GLSLANG)
  return()
endif()

foreach(entry main vadd)
  foreach(step 1 2)
    set(code ${entry}_${step})
    list(APPEND shaders ${code}.h)
    add_custom_command(OUTPUT ${code}.h DEPENDS vadd.comp
                       COMMAND ${GT_GLSLANG} --quiet -V --source-entrypoint main -e ${entry} -DSTEP=${step}
                               --vn ${code} -o ${code}.h ${CMAKE_CURRENT_SOURCE_DIR}/vadd.comp)
  endforeach()
endforeach()
add_executable(workloads-vulkan_script script.c setup.c extensions.c over_opencl.c ${shaders})
target_include_directories(workloads-vulkan_script PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(workloads-vulkan_script ${GT_VULKAN_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(workloads-vulkan_script PROPERTIES OUTPUT_NAME vulkan_script SKIP_BUILD_RPATH ON
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/workloads)

add_library(vulkan-stand-in MODULE stand_in.c stand_in_newer.c)
set_target_properties(vulkan-stand-in PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/workloads/vulkan-layers)
configure_file(stand_in.json ${PROJECT_BINARY_DIR}/workloads/vulkan-layers/stand_in.json COPYONLY)
