# make fuzz [TARGETS="spool runfile"] [SECONDS=600]. Seeds are in tests/fuzz/seeds/NAME, if any.
TARGETS ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
SECONDS ?= 60

.PHONY: fuzz
fuzz:
	@scripts/setup build test fuzz
	@$(call configure,$(BUILD)-fuzz,-DCMAKE_C_COMPILER=clang -DGT_TESTS=ON -DGT_SANITIZE=ON -DGT_FUZZ=ON)
	@$(call compile,$(BUILD)-fuzz,--target $(addprefix fuzz-,$(TARGETS)))
	@set -e; for name in $(TARGETS); do \
		mkdir -p $(BUILD)-fuzz/corpus/$$name; \
		$(BUILD)-fuzz/fuzz/$$name -max_total_time=$(SECONDS) -timeout=20 -close_fd_mask=3 \
			-artifact_prefix=$(BUILD)-fuzz/ $(BUILD)-fuzz/corpus/$$name \
			$$(ls -d tests/fuzz/seeds/$$name 2>/dev/null); \
	done; rm -f /dev/shm/gputally-fuzz-*
