# make [all | test | lint | demo | bench | install | clean]; see docs/install.md for the variables.

MPICC ?= mpicc
BUILD ?= build
# Where the objects that need no MPI go. Builds for several MPIs can share them.
SHARED_BUILD ?= $(BUILD)
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

VERSION := $(shell sed -n 's/.*FB_VERSION "\(.*\)"/\1/p' common/base/version.h)
BIN := $(BUILD)/bin

# --- What is at hand -------------------------------------------------------------------------------

# The first of the prefixes $2 that has the file $1.
first_with = $(patsubst %/$1,%,$(firstword $(wildcard $(addsuffix /$1,$2))))
MPI_PREFIX := $(abspath $(dir $(shell command -v $(firstword $(MPICC))))..)
UCX_HOME ?= $(call first_with,include/ucp/api/ucp.h,$(MPI_PREFIX) $(shell $(PKG_CONFIG) --variable=prefix ucx 2>/dev/null) /usr)
CUDA_HOME ?= $(call first_with,include/cuda.h,$(abspath $(dir $(shell command -v nvcc))..) /usr/local/cuda /usr)
VERBS_HOME ?= $(call first_with,include/infiniband/verbs.h,$(MPI_PREFIX) $(shell $(PKG_CONFIG) --variable=prefix libibverbs 2>/dev/null) /usr)
VERBS_INCLUDE := $(call first_with,infiniband/verbs.h,$(addsuffix /include,$(VERBS_HOME)))
UCX_INCLUDE := $(call first_with,ucp/api/ucp.h,$(addsuffix /include,$(UCX_HOME)))
CUDA_INCLUDE := $(call first_with,cudaTypedefs.h,$(addsuffix /include,$(CUDA_HOME)) $(addsuffix /targets/*/include,$(CUDA_HOME)))
# OpenSHMEM must be the MPI's own.
OSHCC ?= $(wildcard $(dir $(shell command -v $(firstword $(MPICC))))$(patsubst mpicc%,oshcc%,$(filter mpicc%,$(notdir $(firstword $(MPICC))))))

# conda's compiler wrappers name a compiler that is often not installed.
CONDA := $(wildcard $(MPI_PREFIX)/conda-meta)
ifneq ($(CONDA)$(filter-out default,$(origin CC)),)
  export OMPI_CC ?= $(CC)
  export OSHMEM_CC ?= $(CC)
  export MPICH_CC ?= $(CC)
endif
CONDA_RPATH = $(if $(CONDA),-Wl$(COMMA)-rpath$(COMMA)$(MPI_PREFIX)/lib)
COMMA := ,

system_include = $(addprefix -isystem ,$(filter-out /usr/include,$1))
package = $(shell $(PKG_CONFIG) $1 $2 2>/dev/null || echo $3)
FB_CPPFLAGS := -D_GNU_SOURCE -I. -Icommon -Ibenchmarks $(call package,--cflags,jansson) $(CPPFLAGS)
FB_CFLAGS := -std=c11 -Wall -Wextra -Wshadow -Wstrict-prototypes -pthread -fPIC -fno-semantic-interposition $(CFLAGS) $(SANITIZE) $(WERROR)
MPI_CPPFLAGS = $(call package,--cflags,hwloc) $(call system_include,$(UCX_INCLUDE) $(VERBS_INCLUDE) $(CUDA_INCLUDE)) \
  $(if $(filter-out /usr,$(UCX_HOME)),-DFB_UCX_LIBRARY='"$(UCX_HOME)/lib/libucp.so.0"') $(if $(CUDA_INCLUDE),-DFB_HAVE_CUDA) \
  $(strip $(file <$(BUILD)/mpi-features))
CORE_LIBS := $(call package,--libs,jansson,-ljansson) -lm
CLI_LIBS := $(call package,--libs,yaml-0.1,-lyaml) $(CORE_LIBS)
MPI_LIBS := $(call package,--libs,hwloc,-lhwloc) $(CORE_LIBS) -ldl -lrt $(CONDA_RPATH)

# --- Sources ---------------------------------------------------------------------------------------

sources = $(sort $(wildcard $(addsuffix /*.c,$1)))
objects = $(patsubst %.c,$(SHARED_BUILD)/obj/%.o,$(filter-out $(WITH_MPI),$1)) \
  $(patsubst %.c,$(BUILD)/obj/%.o,$(filter $(WITH_MPI),$1))

# Descriptors need no MPI, and go into both programs.
DESCRIPTORS := $(wildcard $(addsuffix /*/*descriptor*.c,benchmarks backends))
CORE := $(call sources,common/*) $(DESCRIPTORS)
TOOL := $(call sources,formats results/* judge/* present/* launch commands/* cli)
NEEDS_UCX := $(wildcard backends/ucx/uc*.c) $(call sources,backends/ucp backends/uct)
NEEDS_VERBS := $(filter-out %/no_verbs.c,$(call sources,backends/verbs))
NEEDS_CUDA := $(wildcard harness/memory/cuda_*.c) $(call sources,benchmarks/gpu) \
  $(filter-out $(DESCRIPTORS) %/no_cuda.c %/route.c,$(call sources,backends/nccl))
NEEDS_SHMEM := $(filter-out $(DESCRIPTORS) %/no_shmem.c,$(call sources,backends/shmem))
MPI_ALL := $(call sources,harness harness/* benchmarks/* backends/* cli/mpi)
MEASURE := $(filter-out $(DESCRIPTORS) $(NEEDS_SHMEM) $(if $(UCX_INCLUDE),%/no_ucx.c %/no_intercept.c,$(NEEDS_UCX)) $(if $(CUDA_INCLUDE),%/no_cuda.c,$(NEEDS_CUDA)) \
  $(if $(VERBS_INCLUDE),%/no_verbs.c,$(NEEDS_VERBS)),$(MPI_ALL))
PROFILER := $(filter-out %/loader.c,$(call sources,profiler))
WITH_MPI := $(MEASURE) $(NEEDS_SHMEM) $(PROFILER)

# For recipes only, since it asks the command.
LINKS = $$($(BIN)/fabricbench list --programs)
DATA := $(wildcard plots/*.gp share/*.yaml share/*.css)

# --- Programs --------------------------------------------------------------------------------------

.PHONY: all demo clean FORCE
.DELETE_ON_ERROR:

PROGRAMS := $(BIN)/fabricbench $(BIN)/fabricbench-mpi $(if $(OSHCC),$(BIN)/fabricbench-shmem)

LIBRARIES := $(addprefix $(BUILD)/lib/fabricbench/,profiler.so load-profiler.so)

all: $(PROGRAMS) $(LIBRARIES) $(BUILD)/links
	$(if $(OSHCC),,@rm -f $(BIN)/fabricbench-shmem; echo "Left out, for want of oshcc (set OSHCC): the OpenSHMEM benchmarks.")
	$(if $(UCX_INCLUDE),,@echo "Left out, for want of UCX's headers (set UCX_HOME): the transport proof, --api ucp and --api uct.")
	$(if $(VERBS_INCLUDE),,@echo "Left out, for want of the header of libibverbs (set VERBS_HOME): --api verbs.")
	$(if $(CUDA_INCLUDE),,@echo "Left out, for want of the CUDA Toolkit (set CUDA_HOME): device buffers, the GPU benchmarks and --api nccl.")

ifndef V
  Q := @
  say = @printf '  %-4s %s\n' $1 $@
endif

# Rewritten only when a setting changes, which rebuilds what depends on it.
COMPILER := $(CC) $(FB_CPPFLAGS) $(FB_CFLAGS) $(LDFLAGS)
$(SHARED_BUILD)/compiler: SETTINGS := $(COMPILER)
$(BUILD)/settings: SETTINGS := $(COMPILER) $(MPICC) $(OSHCC) $(MPI_PREFIX) $(UCX_INCLUDE) $(VERBS_INCLUDE) $(CUDA_INCLUDE)
$(SHARED_BUILD)/compiler $(BUILD)/settings: FORCE
	@mkdir -p $(@D)
	@echo '$(SETTINGS)' | cmp -s - $@ || echo '$(SETTINGS)' >$@

$(BUILD)/mpi-features: scripts/probe-mpi $(BUILD)/settings
	@command -v $(firstword $(MPICC)) >/dev/null || { echo "$(MPICC) was not found: load an MPI, set MPICC, or run scripts/bootstrap." >&2; exit 1; }
	$(Q)scripts/probe-mpi '$(MPICC)' >$@

$(call objects,$(MEASURE) $(PROFILER)): $(BUILD)/obj/%.o: %.c $(BUILD)/mpi-features
	@mkdir -p $(@D)
	$(call say,CC)
	$(Q)$(MPICC) $(FB_CPPFLAGS) $(MPI_CPPFLAGS) $(FB_CFLAGS) -MMD -MP -c -o $@ $<

$(call objects,$(NEEDS_SHMEM)): $(BUILD)/obj/%.o: %.c $(BUILD)/mpi-features
	@mkdir -p $(@D)
	$(call say,CC)
	$(Q)$(OSHCC) $(FB_CPPFLAGS) $(MPI_CPPFLAGS) $(FB_CFLAGS) -MMD -MP -c -o $@ $<

$(SHARED_BUILD)/obj/%.o: %.c $(SHARED_BUILD)/compiler
	@mkdir -p $(@D)
	$(call say,CC)
	$(Q)$(CC) $(FB_CPPFLAGS) $(FB_CFLAGS) -MMD -MP -c -o $@ $<

$(call objects,benchmarks/gpu/copier.c): benchmarks/gpu/kernels.ptx
$(call objects,harness/memory/cuda_patterns.c): harness/memory/patterns.ptx

# -rdynamic lets UCX find our uct_iface_open, and backtraces find our names.
$(BIN)/fabricbench-mpi: $(call objects,$(CORE) $(MEASURE))
	@mkdir -p $(@D)
	$(call say,LD)
	$(Q)$(MPICC) $(FB_CFLAGS) -rdynamic $(LDFLAGS) -o $@ $^ $(MPI_LIBS)

$(BIN)/fabricbench-shmem: $(call objects,$(CORE) $(filter-out %/no_shmem.c,$(MEASURE)) $(NEEDS_SHMEM))
	@mkdir -p $(@D)
	$(call say,LD)
	$(Q)$(OSHCC) $(FB_CFLAGS) -rdynamic $(LDFLAGS) -o $@ $^ $(MPI_LIBS)

$(call objects,$(PROFILER)): private FB_CFLAGS += -fexceptions -fno-plt
# Neither is linked with the MPI: the program brings its own. The archive gives only what is needed.
$(BUILD)/obj/profiler/shared.a: $(call objects,$(CORE) formats/document.c present/tables/profile_summary.c \
  $(addprefix harness/stack/,libraries.c mpi_stack.c ports.c port_role.c locality.c) $(filter %_intercept.c,$(MEASURE)))
	$(Q)rm -f $@ && $(AR) rcs $@ $^
$(BUILD)/lib/fabricbench/profiler.so: $(call objects,$(PROFILER)) $(BUILD)/obj/profiler/shared.a profiler/exports.map
	@mkdir -p $(@D)
	$(call say,LD)
	$(Q)$(CC) $(FB_CFLAGS) -shared -Wl,--gc-sections,--version-script=$(lastword $^) $(LDFLAGS) -o $@ $(filter-out %.map,$^) $(CORE_LIBS) -ldl
$(BUILD)/obj/profiler/loader.o: profiler/loader.c $(BUILD)/mpi-features
	@mkdir -p $(@D)
	$(Q)$(MPICC) $(FB_CPPFLAGS) $(filter-out $(SANITIZE),$(FB_CFLAGS)) -MMD -MP -c -o $@ $<
$(BUILD)/lib/fabricbench/load-profiler.so: $(BUILD)/obj/profiler/loader.o
	@mkdir -p $(@D)
	$(call say,LD)
	$(Q)$(CC) -shared -Wl,-z,initfirst $(LDFLAGS) -o $@ $< -ldl

$(BUILD)/links: $(BIN)/fabricbench-mpi $(BIN)/fabricbench
	@for name in $(LINKS); do ln -sf fabricbench-mpi $(BIN)/$$name; done
	@touch $@

$(BIN)/fabricbench: $(call objects,$(CORE) $(TOOL)) | $(BUILD)/data
	@mkdir -p $(@D)
	$(call say,LD)
	$(Q)$(CC) $(FB_CFLAGS) $(LDFLAGS) -o $@ $^ $(CLI_LIBS)

# The command finds its data in ../share/fabricbench, here as when installed.
$(BUILD)/data: $(DATA)
	@mkdir -p $(@D)/share/fabricbench
	@cp $(DATA) $(@D)/share/fabricbench/
	@touch $@

demo: all
	@scripts/demo $(BUILD)

clean:
	rm -rf $(BUILD)

-include $(patsubst %.o,%.d,$(call objects,$(CORE) $(TOOL) $(WITH_MPI))) $(BUILD)/obj/profiler/loader.d
-include tests/tests.mk tests/layers.mk packaging/install.mk
