# The double under --api uct and --api verbs, which is built on the clock of known_costs.c.

$(T)/layers.so: tests/doubles/known_costs.c
$(T)/layers.so: DOUBLE_FLAGS += $(call system_include,$(VERBS_INCLUDE))
test-tools test-rdma: $(T)/layers.so
