# Each target first installs what it needs, or says what to install.

PKGS ?= ./...
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
tool = go tool -modfile=tools/$(1).mod $(1)
npm = npm --prefix console-spa

.DEFAULT_GOAL := help
.NOTPARALLEL:
.PHONY: help build dist demo test trial bench chaos fuzz generate format lint lint-go lint-console lint-generated postgres chromium node-packages

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-15s %s\n", $$1, $$2 }' Makefile

build: ## Build bin/interlock
	go build -o bin/interlock ./cmd/interlock

dist: ## Build archives and checksums in dist/; PLATFORMS="linux/amd64" narrows them
	@scripts/dist $(PLATFORMS)

demo: postgres build ## Run the demo; ARGS="--hosts 500" passes flags on
	@exec bin/interlock demo $(ARGS)

# Go's test cache cannot see what a built binary or a browser does, hence -count=1.
test: postgres chromium node-packages ## Run the tests; PKGS and ARGS="-race" narrow or change them
	go test -count=1 -timeout=30m $(ARGS) $(PKGS)

trial: postgres chromium node-packages build ## Replay the Tines and Defender trials; ARGS="--case E05 --headed" passes flags on
	go build -o bin/interlock-trial ./cmd/interlock-trial
	@exec bin/interlock-trial --binary bin/interlock $(ARGS)

bench: postgres chromium node-packages build ## Run every benchmark; ARGS="decisions" is a quick one, and ARGS="--help" lists the rest
	go build -o bin/interlock-trial ./cmd/interlock-trial
	@exec bin/interlock-trial bench --binary bin/interlock $(ARGS)

chaos: postgres build ## Break three replicas under load, and check the outcome; ARGS="--seed 7" passes flags on
	go build -o bin/interlock-trial ./cmd/interlock-trial
	@exec bin/interlock-trial chaos --binary bin/interlock $(ARGS)

FUZZTIME ?= 10s
fuzz: ## Run each fuzz target in PKGS for FUZZTIME (10s)
	@scripts/fuzz $(FUZZTIME) $(PKGS)

generate: node-packages ## Regenerate the SQL and GraphQL code and the built console
	$(call tool,sqlc) generate
	$(call tool,gqlgen) generate --config graph/gqlgen.yml
	$(npm) run build

format: ## Format the Go code
	$(call tool,golangci-lint) fmt $(PKGS)

lint: lint-go lint-console lint-generated ## Run every check but the tests
	go mod tidy -diff

lint-go: ## Run golangci-lint on PKGS
	$(call tool,golangci-lint) run $(PKGS)

lint-console: node-packages ## Run Biome and tsc
	$(npm) run lint
	$(npm) run typecheck

lint-generated: ## Regenerate, and fail if that changed anything
	@scripts/unchanged-by $(MAKE) --no-print-directory generate

postgres chromium node-packages:
	@scripts/setup $@
