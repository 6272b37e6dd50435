# Programs that are not on PATH are installed into .tools when a target needs them.
export PATH := $(PATH):$(CURDIR)/.tools/bin
export CGO_ENABLED := 0

MODULES := . e2e

.PHONY: build test lint e2e e2e-slow e2e-aso cilium bench growth fuzz docs dist release

build:
	go build -trimpath -o bin/akshift ./cmd/akshift

test:
	go test ./...

lint:
	@scripts/install-tools golangci-lint
	@unformatted="$$(gofmt -l cmd internal e2e)"; test -z "$$unformatted" || { echo "run gofmt on: $$unformatted"; exit 1; }
	@set -e; for module in $(MODULES); do (set -x; cd $$module; go vet -tags aso ./...; golangci-lint run --build-tags aso); done

E2E_TOOLS := git kustomize terraform tofu terragrunt kube-apiserver kube-scheduler kube-controller-manager kwok etcd chromium azurerm@4.74.0 azurerm@4.65.0 helm@3.1.2 kubernetes@3.1.0 null@3.3.0 time@0.14.0 tls@4.3.0

e2e:
	@scripts/install-tools $(E2E_TOOLS)
	cd e2e && go test -count=1 -timeout 25m $(ARGS) ./...

# The same, with the tests and cases that take too long for every build.
e2e-slow:
	@scripts/install-tools $(E2E_TOOLS)
	cd e2e && go test -count=1 -timeout 90m $(ARGS) . -slow

# The real operator takes a quarter of an hour to build. Its webhook listens on every
# interface, so the tests run in a network namespace that has only loopback.
e2e-aso: .tools/aso-controller
	@scripts/install-tools terraform kube-apiserver etcd azurerm@4.74.0 helm@3.1.2 kubernetes@3.1.0
	cd e2e && ASO_CONTROLLER=$(CURDIR)/.tools/aso-controller go test -tags aso -count=1 -timeout 30m -run RealOperator -exec $(CURDIR)/scripts/offline $(ARGS) .

.tools/aso-controller: e2e/go.mod
	cd e2e && go build -gcflags='github.com/Azure/azure-service-operator/...=-N -l' -o ../$@ github.com/Azure/azure-service-operator/v2/cmd/controller

# Cilium's policy engine takes minutes to build, so only this target builds and lints its module.
cilium:
	@scripts/install-tools golangci-lint
	cd e2e/cilium && go vet . && golangci-lint run && go build -o $(CURDIR)/.tools/cilium-judge .
	go test -count=1 -v -run Cilium ./internal/policy -cilium $(CURDIR)/.tools/cilium-judge

bench:
	@scripts/install-tools terraform time azurerm@4.74.0
	go test -p 1 -run '^$$' -bench . -skip Growth -timeout 30m ./...
	cd e2e && go test -run '^$$' -bench . -benchtime 10x -timeout 20m .

# The benchmarks that hold each reader and check to twelve times the cost for ten times the input.
growth:
	go test -p 1 -run '^$$' -bench Growth -timeout 30m ./...

fuzz:
	scripts/fuzz $(FUZZTIME)

# Writes archives and their checksums into dist.
dist:
	@scripts/install-tools goreleaser
	goreleaser release --snapshot --clean

# The same for the tag at HEAD, uploaded to GitHub as a draft.
release:
	@scripts/install-tools goreleaser
	goreleaser release --clean

# Rewrites the generated pages and the tests' expected output.
docs:
	AKSHIFT_UPDATE=1 go test -count=1 ./...
