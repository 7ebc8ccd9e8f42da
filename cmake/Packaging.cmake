# What an install holds beside the programs, and the packages that CPack makes of it.
if(NOT GT_SANITIZE)
  add_executable(man-pages tools/man_pages.c)
  target_link_libraries(man-pages gt-cli)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/man1)
  add_custom_command(TARGET man-pages POST_BUILD COMMAND man-pages
                     WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/man1)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/man1 DESTINATION share/man)
endif()
install(FILES src/cli/completion/bash DESTINATION share/bash-completion/completions RENAME gputally)
install(FILES src/cli/completion/zsh DESTINATION share/zsh/site-functions RENAME _gputally)
install(FILES src/cli/completion/fish DESTINATION share/fish/vendor_completions.d RENAME gputally.fish)
install(FILES README.md DESTINATION share/doc/gputally)
install(FILES LICENSE DESTINATION share/doc/gputally RENAME copyright)
install(DIRECTORY docs DESTINATION share/doc/gputally)

set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "perf stat for GPUs")
set(CPACK_PACKAGE_DESCRIPTION "Per-kernel time, cache hits, memory traffic and hardware counters for
unmodified CUDA, HIP, OpenCL and Vulkan programs.")
set(CPACK_PACKAGE_CONTACT "The gputally authors")
set(CPACK_PACKAGE_FILE_NAME gputally-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE libc ERROR_QUIET)
string(REGEX MATCH "[0-9.]+" libc "${libc}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${libc})")
# Debian's zsh looks in another folder than the others do.
file(CONFIGURE OUTPUT ${GT_GENERATED}/debian_zsh.cmake CONTENT [[
if(CPACK_GENERATOR STREQUAL DEB)
  file(RENAME ${CPACK_TEMPORARY_DIRECTORY}/usr/share/zsh/site-functions
       ${CPACK_TEMPORARY_DIRECTORY}/usr/share/zsh/vendor-completions)
endif()
]] @ONLY)
set(CPACK_PRE_BUILD_SCRIPTS ${GT_GENERATED}/debian_zsh.cmake)
# Packing must not build: `make deb` has, and tests may be running the programs.
set(CMAKE_SKIP_INSTALL_ALL_DEPENDENCY ON)
include(CPack)
