# A thin front for CMake. `make demo` and `make test` install what is missing first.
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
BUILD ?= build
SECONDS ?= 300
SKIP_LABELS ?= whole
COMMA := ,
MAKEFLAGS += --no-print-directory

.PHONY: all demo test test-newer test-packages deb compile-each sanitize race fuzz lint format picture bench clean

all:
	@scripts/install-packages.sh build
	@cmake -S . -B $(BUILD) --log-level=WARNING $(CMAKE_FLAGS)
	@cmake --build $(BUILD) --parallel $(JOBS) --target locklab_cli

demo: all
	@scripts/install-packages.sh servers
	@$(BUILD)/locklab demo

test:
	@scripts/install-packages.sh build test servers
	@cmake -S . -B $(BUILD) --log-level=WARNING -DLOCKLAB_TESTS=ON $(CMAKE_FLAGS)
	@cmake --build $(BUILD) --parallel $(JOBS)
	@ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error $(CTEST_FLAGS)

# After `make test`. Debian's Redis lacks the newest commands, so this takes Redis and Valkey from conda-forge.
test-newer:
	@scripts/test-newer.sh $(BUILD)

deb: all
	@scripts/install-packages.sh deb
	@cd $(BUILD) && cpack

test-packages: deb
	@scripts/install-packages.sh test servers
	@scripts/test-packages.sh $(BUILD) $(JOBS) $(PACKAGE_FLAGS)

# A subfolder is built as one file, which would hide a missing #include.
compile-each:
	@scripts/install-packages.sh build test
	@cmake -S . -B build-each --log-level=WARNING -DLOCKLAB_TESTS=ON -DLOCKLAB_UNITY=OFF -DLOCKLAB_WERROR=ON
	@cmake --build build-each --target locklab_generated
	@scripts/compile-each.py build-each $(JOBS)

sanitizers = -DLOCKLAB_SANITIZE=$(1) -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=$(2) $(CMAKE_FLAGS)

# The tests that only drive the whole program from outside are left out, for time.
sanitize:
	@$(MAKE) test BUILD=build-sanitize CTEST_FLAGS="-LE '$(SKIP_LABELS)'" CMAKE_FLAGS="$(call sanitizers,address$(COMMA)undefined,-Og)"

race:
	@scripts/install-packages.sh test servers
	@$(MAKE) all BUILD=build-race CMAKE_FLAGS="$(call sanitizers,thread,-Og)"
	@scripts/test-sanitized.sh build-race/locklab

fuzz:
	@scripts/install-packages.sh build test fuzz
	@cmake -S . -B build-fuzz --log-level=WARNING -DLOCKLAB_TESTS=ON -DCMAKE_CXX_COMPILER=clang++ \
	  $(call sanitizers,address$(COMMA)undefined$(COMMA)fuzzer-no-link,-Og)
	@cmake --build build-fuzz --parallel $(JOBS) --target locklab_fuzz
	@scripts/fuzz.sh build-fuzz $(SECONDS)

lint:
	@scripts/install-packages.sh build test lint
	@cmake -S . -B $(BUILD) --log-level=WARNING -DLOCKLAB_TESTS=ON $(CMAKE_FLAGS)
	@cmake --build $(BUILD) --target locklab_generated
	@scripts/lint.sh $(BUILD) $(JOBS)

format:
	@git ls-files -co --exclude-standard '*.cpp' '*.hpp' | xargs clang-format -i

picture: all
	@$(BUILD)/locklab search late-del-story --out docs/picture.svg >/dev/null || test $$? = 1

bench: all
	@scripts/install-packages.sh bench servers
	@cmake --build $(BUILD) --target hard_wired own_lock
	@bench/run.py $(BUILD)

clean:
	rm -rf build build-each build-sanitize build-race build-fuzz
