find_program(GT_PROTOC_C protoc-c)
if(NOT GT_PROTOC_C)
  message(FATAL_ERROR "protoc-c is missing; `make setup` installs what the build needs")
endif()

# Made while configuring, so that the header is there for the linters too.
set(proto ${CMAKE_CURRENT_SOURCE_DIR}/perfetto.proto)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${proto})
if(${proto} IS_NEWER_THAN ${GT_GENERATED}/perfetto.pb-c.c)
  file(MAKE_DIRECTORY ${GT_GENERATED})
  execute_process(COMMAND ${GT_PROTOC_C} --c_out=${GT_GENERATED} -I${CMAKE_CURRENT_SOURCE_DIR} ${proto}
                  RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "protoc-c failed on ${proto}")
  endif()
endif()
target_sources(gt PRIVATE ${GT_GENERATED}/perfetto.pb-c.c)
gt_link_static(gt protobuf-c)
