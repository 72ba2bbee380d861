# PY limits a goal to some targets, as in "make test PY=3.12".
export PY
export CPYSHIM_SKIPS := $(CURDIR)/.tools/skipped

VENDORED := generate -bundle -prefix acme -parts frame,locals,function -o examples/vendored/acme
PYTHONS := go run ./tests/cmd/pythons
TORCH ?= .tools/torch/bin/python

# go test hides the reasons for skips, so the tests also write them to a file.
define go_test
	@mkdir -p .tools && rm -f "$$CPYSHIM_SKIPS"
	@$(PYTHONS)
	@go test -count=1 -timeout 20m $(1); status=$$?; sort "$$CPYSHIM_SKIPS" 2>/dev/null; exit $$status
endef

.PHONY: generate check test test-patches test-mutants conformance bench fuzz lint clean bin/cpyshim

generate: bin/cpyshim
	bin/cpyshim generate $(PY)
ifeq ($(PY),)
	bin/cpyshim $(VENDORED)
	bin/cpyshim schema > specs/schema.json
endif

bin/cpyshim:
	go build -o $@ ./gen/cmd/cpyshim

check: bin/cpyshim
	bin/cpyshim generate -check $(PY)
	bin/cpyshim $(VENDORED) -check

test: bin/cpyshim
	$(call go_test,-tags python ./...)

test-patches: bin/cpyshim
	$(call go_test,-tags slow -v ./tests/patches)

test-mutants: bin/cpyshim
	$(call go_test,-tags slow -v ./tests/mutants)

conformance: bin/cpyshim
	tests/conformance/run

bench: bin/cpyshim
	go test -run '^$$' -bench . ./gen
	$(PYTHONS) | while read -r python; do tests/floor/run "$$python" tests/bench/bench.py || exit; done
	@if [ -x "$(TORCH)" ]; then tests/floor/run "$(TORCH)" tests/bench/bench.py; else \
	  echo "To compare with PyTorch, first run:"; \
	  echo "  micromamba create -y -p ./.tools/torch -c conda-forge python=3.13 'pytorch=2.14.1=cpu*'"; fi

fuzz:
	go test -run '^$$' -fuzz FuzzParse -fuzztime 60s -fuzzminimizetime 100x ./gen/spec

lint: bin/cpyshim
	.ci/lint

clean:
	rm -rf bin build
