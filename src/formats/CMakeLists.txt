gt_add_room(formats USES analysis LIBRARIES protobuf-c z zstd)
gt_write_folder_table(importers GT_IMPORTER in/importers)
gt_write_folder_table(formats GT_FORMAT out/writers)
target_compile_definitions(gt-formats INTERFACE GT_FORMAT_NAMES="${GT_FORMAT_NAMES}")

find_program(GT_PROTOC_C protoc-c)
if(NOT GT_PROTOC_C)
  message(FATAL_ERROR "protoc-c is missing; `make setup` installs what the build needs")
endif()

# Made while configuring, so that the header is there for the linters too.
set(made ${GT_GENERATED}/perfetto)
set(viewer ${CMAKE_CURRENT_SOURCE_DIR}/out/viewer)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${viewer}/perfetto.proto)
if(${viewer}/perfetto.proto IS_NEWER_THAN ${made}/perfetto.pb-c.c)
  file(MAKE_DIRECTORY ${made})
  execute_process(COMMAND ${GT_PROTOC_C} --c_out=${made} -I${viewer} ${viewer}/perfetto.proto
                  COMMAND_ERROR_IS_FATAL ANY)
endif()
target_sources(gt-formats PRIVATE ${made}/perfetto.pb-c.c)
target_include_directories(gt-formats SYSTEM PRIVATE ${made})
