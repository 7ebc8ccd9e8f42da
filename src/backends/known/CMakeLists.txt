# gputally-known is no back end. It is here because it names the vendors' APIs.
add_executable(gputally-known main.c cuda.c hip.c)
target_link_libraries(gputally-known gt)
target_link_options(gputally-known PRIVATE -Wl,--as-needed)
target_compile_definitions(gputally-known PRIVATE GT_KNOWN_SOURCES="${CMAKE_CURRENT_SOURCE_DIR}/"
  GT_KNOWN_BUILT="${CMAKE_CURRENT_BINARY_DIR}/")
set_source_files_properties(main.c PROPERTIES OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl)
set_source_files_properties(cuda.c PROPERTIES OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/kernels.ptx)
set_target_properties(gputally-known PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GT_COLLECTOR_FOLDER})
install(TARGETS gputally-known RUNTIME DESTINATION ${GT_COLLECTOR_FOLDER})

if(GT_OPENCL_INCLUDE)
  target_sources(gputally-known PRIVATE opencl.c)
  target_compile_definitions(gputally-known PRIVATE
    GT_KNOWN_OPENCL CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS)
endif()

include(CheckCSourceCompiles)
check_c_source_compiles("#include <vulkan/vk_layer.h>
  int main(void) { return VK_API_VERSION_1_3 == 0; }" GT_HAS_VULKAN)
find_program(GT_GLSLANG glslangValidator)
if(GT_HAS_VULKAN AND GT_GLSLANG)
  set(modules "")
  foreach(pattern empty read stream write banks chain fma32 fma64)
    set(module ${CMAKE_CURRENT_BINARY_DIR}/${pattern}.spv)
    add_custom_command(OUTPUT ${module} DEPENDS kernels.comp
      COMMAND ${GT_GLSLANG} --quiet -V -g0 -DPATTERN_${pattern} -o ${module}
              ${CMAKE_CURRENT_SOURCE_DIR}/kernels.comp)
    list(APPEND modules ${module})
  endforeach()
  set_source_files_properties(vulkan.c PROPERTIES OBJECT_DEPENDS "${modules}")
  target_sources(gputally-known PRIVATE vulkan.c ${modules})
  target_compile_definitions(gputally-known PRIVATE GT_KNOWN_VULKAN VK_NO_PROTOTYPES)
endif()
