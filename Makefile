# Programs other than Go are installed under KUBE_AWS_TOOLS; see docs/testing.md.
export KUBE_AWS_TOOLS ?= /opt/kube-aws-tools
export CGO_ENABLED := 0
export PATH := $(KUBE_AWS_TOOLS)/bin:$(PATH)

INSTALL := e2e/tools/install.sh
ALL_TAGS := e2e,e2e_full,conformance,e2e_addons
# `make test` runs the tests in the other files.
E2E_FILES = $(shell grep -rlw --include '*_test.go' '^//go:build.*e2e' ./e2e)
E2E_PACKAGES = $(sort $(dir $(E2E_FILES)))
# These boot nodes, and so need the machine to themselves.
BOOT_PACKAGES := ./e2e/boot/ ./e2e/internal/testbed/
# A pattern of test names, as for `go test -run`.
RUN ?= ^($(shell sed -n 's/^func \(Test[A-Za-z0-9_]*\).*/\1/p' $(E2E_FILES) | paste -sd '|'))$$

.DEFAULT_GOAL := build
.PHONY: build lint test e2e e2e-full modules

# The compiler, the linters and the tests are faster with less garbage collection.
lint test: export GOGC := 400
lint test: export GOMEMLIMIT := 4GiB

build:
	go build -o bin/kube-aws ./cmd/kube-aws

lint:
	$(INSTALL) lint
	go vet -tags $(ALL_TAGS) ./...
	golangci-lint run --build-tags $(ALL_TAGS) ./...
	cd e2e/tools && . ./build-env.sh && go vet ./... && golangci-lint run ./...
	git ls-files -z --cached --others --exclude-standard '*.sh' .ci/run | xargs -0 shellcheck -x

test:
	go test ./...

# The testbed builds kube-aws where there is no network.
modules:
	go mod download

e2e: modules
	echo kubernetes packages | xargs -P 2 -n 1 $(INSTALL)
	$(INSTALL) oracles testbed
	@go test -tags e2e -p 2 -count 1 -v -timeout 20m -run '$(RUN)' $(filter-out $(BOOT_PACKAGES),$(E2E_PACKAGES))
	@go test -tags e2e -p 1 -count 1 -v -timeout 20m -run '$(RUN)' $(BOOT_PACKAGES)

e2e-full: modules
	$(INSTALL) oracles testbed full
	@go test -tags e2e,e2e_full -p 1 -count 1 -v -timeout 4h -run '$(RUN)' $(E2E_PACKAGES)

-include mk/*.mk
