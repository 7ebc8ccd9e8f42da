# Both land in $(BUILD)/packages. The tarball runs from wherever it is unpacked.
.PHONY: deb tarball
deb tarball: all
	cpack --config $(BUILD)/CPackConfig.cmake -G $(if $(filter deb,$@),DEB,TGZ)
