# Installing and packing. The installed tree holds only relative links, so it can be moved.

ROOT = $(DESTDIR)$(PREFIX)
OSU_TREE = libexec/osu-micro-benchmarks/mpi

.PHONY: install uninstall dist gpu-bundle

install: all
	install -d '$(ROOT)/bin' '$(ROOT)/lib/fabricbench' '$(ROOT)/share/fabricbench/examples' '$(ROOT)/share/doc/fabricbench' '$(ROOT)/share/man/man1' \
	  '$(ROOT)/share/bash-completion/completions' '$(ROOT)/share/modulefiles/fabricbench'
	install $(PROGRAMS) '$(ROOT)/bin'
	install $(LIBRARIES) '$(ROOT)/lib/fabricbench'
	install -m 644 $(DATA) '$(ROOT)/share/fabricbench'
	install -m 644 $(wildcard examples/*.*) '$(ROOT)/share/fabricbench/examples'
	install -m 644 README.md CHANGELOG.md LICENSE $(wildcard docs/*.*) '$(ROOT)/share/doc/fabricbench'
	install -m 644 packaging/modulefile '$(ROOT)/share/modulefiles/fabricbench/$(VERSION)'
	$(BIN)/fabricbench reference man >'$(ROOT)/share/man/man1/fabricbench.1'
	$(BIN)/fabricbench reference man-benchmarks >'$(ROOT)/share/man/man1/fabricbench-mpi.1'
	$(BIN)/fabricbench reference bash >'$(ROOT)/share/bash-completion/completions/fabricbench'
	@for name in $(LINKS); do ln -sf fabricbench-mpi '$(ROOT)/bin/'$$name; done
	@for path in $$($(BIN)/fabricbench list --osu-paths); do \
	  install -d '$(ROOT)/$(OSU_TREE)/'$${path%/*} && ln -sfr '$(ROOT)/bin/fabricbench-mpi' '$(ROOT)/$(OSU_TREE)/'$$path || exit; done

# Only links that lead to our program go, so a real OSU in the same prefix stays.
uninstall:
	for folder in '$(ROOT)/bin' '$(ROOT)/$(dir $(OSU_TREE))'; do [ ! -d "$$folder" ] || find "$$folder" -lname '*fabricbench-mpi' -delete; done
	[ ! -d '$(ROOT)/$(OSU_TREE)' ] || find '$(ROOT)/libexec/osu-micro-benchmarks' -type d -empty -delete
	rm -rf '$(ROOT)/lib/fabricbench' '$(ROOT)/share/fabricbench' '$(ROOT)/share/doc/fabricbench' '$(ROOT)/share/modulefiles/fabricbench/$(VERSION)'
	rm -f '$(ROOT)/bin/fabricbench' '$(ROOT)/bin/fabricbench-mpi' '$(ROOT)/bin/fabricbench-shmem' '$(ROOT)/share/man/man1/fabricbench.1' \
	  '$(ROOT)/share/man/man1/fabricbench-mpi.1' '$(ROOT)/share/bash-completion/completions/fabricbench'

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/fabricbench-$(VERSION).tar.gz --sort=name --owner=0 --group=0 --exclude=__pycache__ --transform 's,^,fabricbench-$(VERSION)/,S' \
	  .ci .clang-format .clang-tidy CHANGELOG.md CONTRIBUTING.md LICENSE Makefile README.md backends benchmarks cli commands common docs examples formats harness judge launch packaging plots present profiler results scripts share tests

gpu-bundle: $(DEPS)/openmpi5/conda-meta/history
	+@$(call with_mpi,openmpi5) gpu-tools
	packaging/gpu-bundle $(BUILD)/openmpi5 $(DEPS)/openmpi5 '$(CUDA_HOME)' $(BUILD)/fabricbench-gpu-bundle.tar.gz
