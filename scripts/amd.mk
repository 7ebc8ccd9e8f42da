# For the owner of an AMD GPU: tries the back end on it, and writes a report to send us.
.PHONY: test-hardware
test-hardware: all
	@tests/hardware/check.py $(BUILD)/bin/gputally $(BUILD)/hardware-report.txt
