# The test targets. `make test` needs no root and no network; CONTRIBUTING.md says what the others need.

T := $(BUILD)/tests
DEPS ?= .deps
FUZZ_SECONDS ?= 300
SUITE = BUILD='$(abspath $(BUILD))' MPIRUN='$(MPIRUN)' DEPS='$(abspath $(DEPS))' tests/run
MPIRUN ?= $(firstword $(wildcard $(MPI_PREFIX)/bin/mpirun) mpirun)
# These launch many jobs each, and would take `make test` past five minutes.
LONG_E2E := $(addprefix tests/e2e/,gate.bats rules_file.bats search.bats soak.bats upgrade.bats)
E2E ?= $(filter-out $(LONG_E2E),$(wildcard tests/e2e/*.bats))

.PHONY: test test-long test-tools test-sanitizers test-mpis test-openmpi5 test-mpich test-rdma test-cuda-double test-gpu test-cluster test-sites test-fabric test-stats test-builds
.PHONY: simulated cuda-double gpu-tools test-supplies fuzzers fuzz bench lint docs

# The parts of the MPI executable that call no MPI.
PLAIN := $(addprefix harness/,timing/timing.c timing/clock_model.c memory/payload.c memory/fill_words.c memory/reduce_inputs.c stack/ports.c stack/port_role.c stack/locality.c) \
  backends/ucx/route.c backends/nccl/route.c benchmarks/noise/detours.c
$(T)/libtested.a: $(call objects,$(CORE) $(PLAIN) $(filter-out cli/%,$(TOOL)) tests/tools/simulate.c tests/tools/night.c tests/tools/fabrics.c)
	@mkdir -p $(@D)
	$(Q)rm -f $@ && $(AR) rcs $@ $^

UNITS := $(patsubst tests/unit/%.c,$(T)/%,$(wildcard tests/unit/*.c))
TEST_FLAGS = $(FB_CPPFLAGS) $(call package,--cflags,cmocka) $(call package,--cflags,hwloc) $(FB_CFLAGS) $(LDFLAGS)
$(T)/%: tests/unit/%.c tests/unit/unit.h $(T)/libtested.a
	$(call say,LD)
	$(Q)$(CC) $(TEST_FLAGS) -o $@ $< $(T)/libtested.a $(call package,--libs,cmocka,-lcmocka) $(call package,--libs,hwloc,-lhwloc) $(CLI_LIBS)
$(T)/%: tests/tools/%.c $(T)/libtested.a
	$(call say,LD)
	$(Q)$(CC) $(TEST_FLAGS) -o $@ $^ $(CLI_LIBS)

# Preloaded into other programs too, so never built with sanitizers.
DOUBLE_FLAGS = -D_GNU_SOURCE -std=c11 -g -Wall -Wextra $(WERROR) -pthread $(call system_include,$(UCX_INCLUDE) $(CUDA_INCLUDE))
$(T)/%.so: tests/doubles/%.c tests/doubles/fault.h $(BUILD)/settings
	@mkdir -p $(@D)
	$(call say,LD)
	$(Q)$(MPICC) $(DOUBLE_FLAGS) -O2 -shared -fPIC -o $@ $< -ldl $(CONDA_RPATH)

$(T)/known_traffic: tests/tools/known_traffic.c
$(T)/stencil: examples/stencil.c
$(T)/known_traffic $(T)/stencil: $(BUILD)/mpi-features
	@mkdir -p $(@D)
	$(Q)$(MPICC) $(DOUBLE_FLAGS) $(filter -W%,$(file <$(BUILD)/mpi-features)) -O2 -o $@ $(filter %.c,$^) $(CONDA_RPATH)

test-tools: all $(UNITS) $(T)/known_traffic $(T)/stencil $(T)/generate $(T)/write_rules $(T)/mpi_faults.so $(T)/known_costs.so $(T)/own_heap.so $(T)/take_time \
  $(T)/stale_registration.so $(T)/drifting_clock.so $(if $(OSHCC),$(T)/shmem_faults.so) $(if $(UCX_INCLUDE),$(T)/ucx_faults.so)

test: test-tools
	@$(SUITE) $(UNITS) $(E2E)

test-long: test-tools
	@$(SUITE) $(LONG_E2E)

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
with_sanitizers = $(MAKE) --no-print-directory BUILD=$(BUILD)/sanitizers CFLAGS='-O1 -g' SANITIZE='$(SANITIZERS)'
test-sanitizers:
	+@$(with_sanitizers) test

# --- Other MPIs, from conda-forge ------------------------------------------------------------------

# One at a time, since they share a package cache.
$(DEPS)/%/conda-meta/history:
	@mkdir -p $(DEPS)
	flock $(DEPS) tests/get-deps $(DEPS) $*

with_mpi = $(MAKE) --no-print-directory BUILD=$(BUILD)/$1 SHARED_BUILD=$(BUILD) MPICC=$(abspath $(DEPS))/$1/bin/mpicc DEPS=$(DEPS)
MPI_E2E ?= $(addprefix tests/e2e/,applications.bats benchmarks.bats openshmem.bats failures.bats known_answers.bats profile.bats rules_file.bats transport.bats validation.bats)

# The unit tests call no MPI.
test-openmpi5 test-mpich: test-%: $(DEPS)/%/conda-meta/history
	+@tests/offline $(call with_mpi,$*) UNITS= E2E='$(MPI_E2E)' test

test-mpis:
	+@$(MAKE) --no-print-directory test-openmpi5
	+@$(MAKE) --no-print-directory test-mpich

# --- CUDA ------------------------------------------------------------------------------------------

# At -O0, because UCX patches the allocators' first instructions and fails quietly on optimised ones.
DRIVER_FLAGS = $(DOUBLE_FLAGS) -Wno-unused-parameter -O0 -shared -fPIC -Wl,-soname,$(@F)
$(T)/cuda/libcuda.so.1: $(wildcard tests/doubles/cuda/*)
	@mkdir -p $(@D)
	$(Q)$(CC) $(DRIVER_FLAGS) -o $@ $(filter %.c,$^) -ldl
$(T)/cuda/libnvidia-ml.so.1: tests/doubles/nvml.c tests/doubles/cuda/node.h
	@mkdir -p $(@D)
	$(Q)$(CC) $(DRIVER_FLAGS) -o $@ $< -ldl
# Built on the real header, which the product does without.
NCCL_INCLUDE ?= $(call first_with,nccl.h,$(CUDA_INCLUDE) /usr/include)
$(T)/nccl/libnccl.so.2: tests/doubles/nccl.c backends/nccl/library.h $(T)/cuda/libcuda.so.1
	@mkdir -p $(@D)
	$(Q)$(CC) $(DRIVER_FLAGS) -O2 -I. -Icommon $(call system_include,$(NCCL_INCLUDE)) -o $@ $< $(T)/cuda/libcuda.so.1
$(T)/cuda_contract: tests/gpu/contract.c
$(T)/bare_cuda: tests/bench/bare_cuda.c
$(T)/bare_nccl: tests/bench/bare_nccl.c
$(T)/cuda_contract $(T)/bare_cuda $(T)/bare_nccl: $(call objects,$(filter $(addprefix harness/memory/,cuda_%.c memory.c),$(MEASURE)) benchmarks/gpu/copier.c) $(T)/libtested.a
	$(Q)$(MPICC) $(TEST_FLAGS) $(MPI_CPPFLAGS) -o $@ $(filter %.c,$^) $(filter-out %.c,$^) $(MPI_LIBS)

gpu-tools: all $(T)/known_costs.so $(T)/bare_mpi $(if $(UCX_INCLUDE),$(T)/ucx_faults.so) $(if $(CUDA_INCLUDE),$(T)/cuda/libcuda.so.1 $(T)/cuda/libnvidia-ml.so.1 $(T)/cuda_contract $(T)/bare_cuda $(T)/bare_nccl \
  $(if $(NCCL_INCLUDE),$(T)/nccl/libnccl.so.2))

cuda-double: gpu-tools
	@CUDA_HOME='$(CUDA_HOME)' ON_DOUBLE=1 MUST_RUN=1 $(SUITE) tests/gpu/*.bats

test-cuda-double: $(DEPS)/openmpi5/conda-meta/history
	+@tests/offline $(call with_mpi,openmpi5) cuda-double

test-gpu: gpu-tools
	@CUDA_HOME='$(CUDA_HOME)' MUST_RUN=1 $(SUITE) tests/gpu/*.bats

# --- The rest --------------------------------------------------------------------------------------

test-rdma: all
	@$(SUITE) tests/rdma/on-device-or-guest

# These judge live figures of nodes that share a few cores, so one disturbance can fail a sound test.
test-cluster: test-tools gpu-tools
	@SECOND_TRY=1 $(SUITE) tests/cluster/*.bats

test-sites: all $(patsubst %,$(DEPS)/%/conda-meta/history,mpich impi openssh ucx)
	+@$(call with_mpi,mpich) all
	@SECOND_TRY=1 $(SUITE) tests/sites/*.bats

# The MPI executable for SimGrid, where there is one.
simulated:
	+@! command -v smpicc >/dev/null || tests/fabric/simulate.py build $(BUILD)/simulated

test-fabric: test-tools simulated
	@$(SUITE) tests/fabric/*.bats

test-builds: all $(patsubst %,$(DEPS)/%/conda-meta/history,cuda12 ucx mpich) $(T)/mpi_faults.so $(T)/known_costs.so
	@CUDA_HOME='$(CUDA_HOME)' $(SUITE) tests/builds/*.bats

$(T)/stats.so: $(call sources,common/stats) common/base/alloc.c common/base/status.c
	@mkdir -p $(@D)
	$(Q)$(CC) $(FB_CPPFLAGS) -O2 -shared -fPIC -o $@ $^ -lm

test-stats: $(T)/stats.so
	@$(SUITE) tests/stats/oracle.py

FUZZ_NAMES := $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c))
FUZZERS := $(addprefix $(BUILD)/fuzz/bin/,$(FUZZ_NAMES))
$(addprefix $(BIN)/,$(FUZZ_NAMES)): $(BIN)/%: $(call objects,tests/fuzz/%.c $(CORE) $(filter formats/% results/% judge/% present/% commands/baseline/%,$(TOOL))) | $(BUILD)/data
	@mkdir -p $(@D)
	$(Q)$(CC) $(FB_CFLAGS) -fsanitize=fuzzer -o $@ $^ $(CLI_LIBS)
fuzzers:
	+@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC=clang CFLAGS='-O1 -g' SANITIZE='-fsanitize=fuzzer-no-link $(SANITIZERS)' $(FUZZERS)
$(FUZZERS:=.run): %.run: fuzzers
	@mkdir -p $(BUILD)/fuzz/corpus/$(*F)
	$* -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=20 -close_fd_mask=3 -verbosity=0 -print_final_stats=1 \
	  -artifact_prefix=$(BUILD)/fuzz/ $(BUILD)/fuzz/corpus/$(*F) tests/fixtures examples

fuzz: $(FUZZERS:=.run)

$(T)/bare_mpi: tests/bench/bare_mpi.c
	@mkdir -p $(@D)
	$(Q)$(MPICC) $(DOUBLE_FLAGS) -O2 -o $@ $< -ldl $(CONDA_RPATH)

bench: test-tools gpu-tools $(T)/payload_speed $(if $(filter steady,$(or $(ONLY),steady)),$(DEPS)/bench-ucx/conda-meta/history)
	@DEPS='$(DEPS)' python3 tests/bench/bench.py '$(BUILD)' '$(MPIRUN)' $(ONLY)

# How far clang's analyser follows the paths of one function. This is its own default.
LINT_NODES ?= 225000
lint: $(BUILD)/mpi-features
	@scripts/lint -Xclang -analyzer-config -Xclang max-nodes=$(LINT_NODES) $(FB_CPPFLAGS) $(MPI_CPPFLAGS) $(filter -I%,$(shell $(MPICC) -show))
	+@$(MAKE) --no-print-directory BUILD=$(BUILD)$(if $(WERROR),,/lint) WERROR=-Werror test-tools gpu-tools

# All that the wider suites fetch and compile, for doing it while others run.
test-supplies: fuzzers $(patsubst %,$(DEPS)/%/conda-meta/history,openmpi5 mpich cuda12 ucx impi openssh)
	+@$(call with_mpi,openmpi5) UNITS= test-tools gpu-tools
	+@$(call with_mpi,mpich) UNITS= test-tools
	+@$(with_sanitizers) test-tools

docs: $(BIN)/fabricbench
	$< reference markdown >docs/reference.md

-include $(wildcard $(SHARED_BUILD)/obj/tests/*/*.d)
