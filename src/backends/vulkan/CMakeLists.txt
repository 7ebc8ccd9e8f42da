include(CheckCSourceCompiles)
check_c_source_compiles("#include <vulkan/vk_layer.h>
  int main(void) { return VK_API_VERSION_1_3 == 0; }" GT_HAS_VULKAN)
if(GT_HAS_VULKAN)
  gt_add_backend(vulkan ORDER 30 DEFINITIONS VK_NO_PROTOTYPES)
else()
  gt_leave_out_backend(vulkan "the headers of Vulkan 1.3 were missing")
endif()
