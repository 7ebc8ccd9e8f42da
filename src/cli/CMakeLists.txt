# All but main(), so that tests and tools can link it.
gt_add_room(cli EXCLUDE "^main.c$" USES doctor formats)
gt_write_folder_table(commands GT_COMMAND commands)

add_executable(gputally main.c)
target_link_libraries(gputally gt-cli)
set_target_properties(gputally PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS gputally RUNTIME DESTINATION bin)
