gt_add_backend(amd ORDER 20)
gt_add_known_api(hip)

# For an SDK that has no file of counter definitions, under the names that its releases look for.
foreach(name config counter_defs)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/${GT_COLLECTOR_FOLDER}/rocprofiler-sdk/${name}.yaml
       CONTENT "rocprofiler-sdk:\n  counters-schema-version: 1\n  counters: []\n")
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/${GT_COLLECTOR_FOLDER}/rocprofiler-sdk
        DESTINATION ${GT_COLLECTOR_FOLDER})
