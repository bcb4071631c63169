# Written for GNU make 3.81, which macOS ships.
.PHONY: help build tools spring-tools spring-virtual-threads spring-pinning demo bench chaos fuzz test test-spring test-exercises test-drill test-labs test-compose lint install dist bundle clean

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
export VERSION := $(shell git describe --tags --always --dirty 2>/dev/null)
STAMP = -X headroom/loadtest/internal/version.described=$(VERSION)
SEED ?= 1
COUNT ?= 1
WITH_TOOLS = for dir in "$$PWD"/.tools/*/bin; do PATH="$$PATH:$$dir"; done;
# Vetting is left to `make lint`. By default, a program that is built with -race sleeps for a second as it exits.
GO_TEST = $(WITH_TOOLS) HEADROOM_TEST_PROGRAMS="$$PWD/bin" go test -vet=off
GO_TEST_RACE = $(WITH_TOOLS) HEADROOM_TEST_PROGRAMS="$$PWD/bin/race" GORACE=atexit_sleep_ms=0 go test -vet=off -race
PYTHON_SHOP = loadtest/e2e/drill/testdata/python
PYTHON = "$(CURDIR)/.tools/python-shop/bin/python"

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-23s %s\n", $$1, $$2 }' Makefile

build: ## Build lab and the services into bin/
	go build -ldflags 'headroom/loadtest/cmd/lab=$(STAMP)' -o bin/ work

tools: build ## Install PostgreSQL, k6 and nginx into .tools/, unless they are installed
	@sh loadtest/scripts/install-tools.sh

spring-tools: tools ## Also install a JDK and Maven, for the Spring exercises and experiments
	@sh loadtest/scripts/install-tools.sh spring

demo: tools ## Break the first thing, and prove its fix under the same load
	bin/lab run tx-scope

spring-virtual-threads: spring-tools ## Drill the Spring shop with virtual threads off, on, and on with a bulkhead
	bin/lab spring virtual-threads

spring-pinning: spring-tools ## Count pinned virtual threads on JDK 21 and 25; installs either if it is missing
	@sh loadtest/scripts/install-tools.sh pinning
	bin/lab spring pinning

bench: build ## Measure the reference against its targets for speed and memory
	@sh loadtest/scripts/install-tools.sh bench
	bin/lab bench

chaos: tools ## Crash and disturb two replicas under load, in an order drawn from SEED
	bin/lab chaos --seed $(SEED)

fuzz: ## Fuzz each of our parsers for a while
	@sh loadtest/scripts/fuzz.sh

# Tests start real servers, so only two packages run at a time. Go's test cache
# cannot see the programs that tests run, so it is off.
# Those named TestUnderLoad need the machine to themselves. The drill's long tables are too slow for -race.
test: build ## Run every test on real PostgreSQL, k6, nginx, Prometheus, Chromium, Spring Boot, Node and Python
	@sh loadtest/scripts/install-tools.sh test
	go build -race -buildvcs=false -ldflags '-s -w' -o bin/race/ work
	$(GO_TEST_RACE) -p 2 -count 1 -timeout 20m -skip TestUnderLoad work
	$(GO_TEST) -p 1 -count 1 -timeout 20m -run TestUnderLoad ./loadtest/e2e/commands ./loadtest/internal/console ./loadtest/internal/bench
	$(GO_TEST) -count 1 -timeout 20m ./services/spring
	$(GO_TEST) -p 1 -parallel 3 -count 1 -timeout 20m ./loadtest/internal/drill ./loadtest/e2e/drill

test-spring: spring-tools ## Run the Java tests, or those that JAVA names, as in JAVA=CheckoutTest
	$(GO_TEST) -count 1 -timeout 20m -v ./services/spring $(if $(JAVA),-java '$(JAVA)')

test-exercises: spring-tools ## Grade every right and wrong attempt at the exercises; run it when the grading changes
	$(GO_TEST) -parallel 3 -count 1 -timeout 40m -run TestUnderLoadEveryFix ./loadtest/e2e/commands -all

# A drill and its service mostly wait, so two cores carry four at once.
test-drill: build ## Run lab drill on every test service, or those that match CASES, COUNT times; RECORD=1 saves the records
	@sh loadtest/scripts/install-tools.sh test
	$(GO_TEST) -parallel 4 -count $(COUNT) -timeout 0 -v -run 'TestUnderLoad/($(CASES))' ./loadtest/e2e/drill -all $(if $(RECORD),-record)

test-labs: tools ## Run every lab, or those in LABS; three quarters must be confirmed, and none refuted
	@sh loadtest/scripts/test-labs.sh $(LABS)

test-compose: ## Bring a compose stack of its own up, use it, and take it down (needs Docker)
	@sh loadtest/scripts/test-compose.sh

# golangci-lint caches findings by a file's content, but with its full path. A cache shared with another
# checkout gives that one's paths, and false findings once it is gone. So each path has a cache of its own.
lint: ## Lint Go, shell, Java, JavaScript and Python (needs golangci-lint, shellcheck, a JDK, Maven, npm and Python 3.11)
	GOLANGCI_LINT_CACHE="$$PWD/.tools/lint-cache$$PWD" golangci-lint run ./services/... ./stubs/... ./loadtest/...
	shellcheck .ci/run loadtest/scripts/*.sh deploy/bundle/load.sh
	$(WITH_TOOLS) mvn --batch-mode --quiet --file services/spring checkstyle:check
	cd loadtest/e2e/drill/testdata/node && npm ci --no-audit --no-fund
	cd loadtest/k6 && npm ci --no-audit --no-fund && npm run lint && npm run typecheck
	@sh loadtest/scripts/python-shop.sh requirements-lint.txt
	cd $(PYTHON_SHOP) && $(PYTHON) -m ruff check --no-cache && $(PYTHON) -m ruff format --no-cache --check
	cd $(PYTHON_SHOP) && $(PYTHON) -m mypy --cache-dir "$(CURDIR)/.tools/mypy-cache" .

install: ## Install lab into PREFIX, which is ~/.local by default
	@sh loadtest/scripts/install.sh

dist: ## Build an archive in dist/ for each of PLATFORMS
	@sh loadtest/scripts/dist.sh $(PLATFORMS)

bundle: build ## Pack the source, images, Go modules and recorded reports for a room with no network (needs Docker)
	@sh loadtest/scripts/bundle.sh

clean: ## Remove what was built or installed; .headroom/ and workshop/ stay
	rm -rf bin dist .tools services/spring/target loadtest/k6/node_modules loadtest/e2e/drill/testdata/node/node_modules
