# A thin front for CMake. `make` builds $(BUILD)/bin/gputally.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
CTEST_FLAGS ?=

configure = cmake -S . -B $(1) $(CMAKE_FLAGS) $(2) --log-level=WARNING >/dev/null
compile = cmake --build $(1) -j $(JOBS) $(2)
# Many tests wait for much of their time.
run_tests = cd $(1) && ctest -j $$(($(JOBS) * 2)) --output-on-failure $(CTEST_FLAGS)
MAKEFLAGS += --no-print-directory

.PHONY: all setup demo test test-plain test-sanitized test-programs install clean
.NOTPARALLEL:

all:
	@scripts/setup build
	@$(call configure,$(BUILD))
	@$(call compile,$(BUILD))

setup:
	@scripts/setup build demo test

demo:
	@scripts/setup build demo
	@$(MAKE) all
	@scripts/demo $(BUILD)

test: test-plain test-sanitized

# With the CUDA programs, which the tests labelled gpu need.
test-programs: setup
	@scripts/cupti-releases $(BUILD)/cupti
	@scripts/pythons $(BUILD)/pythons
	@$(call configure,$(BUILD),-DGT_TESTS=ON)
	@$(call compile,$(BUILD),--target all cuda-programs)

test-plain: test-programs
	$(call run_tests,$(BUILD))

test-sanitized: setup
	@$(call configure,$(BUILD)-sanitized,-DGT_TESTS=ON -DGT_SANITIZE=ON -DCMAKE_BUILD_TYPE=Debug)
	@$(call compile,$(BUILD)-sanitized)
	$(call run_tests,$(BUILD)-sanitized) -LE 'gpu|plain'

install: all
	DESTDIR="$(DESTDIR)" cmake --install $(BUILD) --prefix "$(PREFIX)"

clean:
	rm -rf $(BUILD) $(BUILD)-sanitized

-include scripts/*.mk
