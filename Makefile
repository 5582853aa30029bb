# `make run` and `make test` install whatever is missing first; see docs/contributing.md.

BIN      := build/bin
TOOLS    := build/tools
LINTER   ?= $(shell build/setup.sh linter-path)
RELEASE  := -ldflags '-s -w'
WINDOW   := desktop,production,webkit2_41
FRONTEND := frontend/dist/index.html

ifeq ($(shell uname),Darwin)
export CGO_LDFLAGS += -framework UniformTypeIdentifiers
endif

.NOTPARALLEL:
.PHONY: run build cli desktop bindings test lint test-go test-unit test-window test-programs screenshots bench setup setup-test

run: build
	$(BIN)/downbeat-desktop

build: setup cli desktop

cli:
	CGO_ENABLED=0 go build $(RELEASE) -o $(BIN)/downbeat .

desktop: $(FRONTEND)
	go build $(RELEASE) -tags $(WINDOW) -o $(BIN)/downbeat-desktop .

# Folders are listed too, so that deleting a file rebuilds.
$(FRONTEND): $(shell find frontend/src frontend/wailsjs frontend/public) $(wildcard frontend/*.json frontend/*.ts frontend/*.html)
	cd frontend && npm run --silent build

setup:
	@build/setup.sh run

setup-test:
	@build/setup.sh test

bindings:
	@log=$$(tsoutputtype=interfaces go run -tags bindings . 2>&1) || { echo "$$log" >&2; exit 1; }
	@find frontend/wailsjs -type f -exec chmod 644 {} +

test: setup-test lint test-go test-unit test-window

lint: setup-test
	$(LINTER) run --allow-parallel-runners ./...
	GOOS=windows go vet ./...
	GOOS=darwin CGO_ENABLED=0 go vet ./...
	@before=$$(cat frontend/wailsjs/go/*.ts frontend/wailsjs/go/*/* | cksum) && $(MAKE) --silent bindings && \
		test "$$before" = "$$(cat frontend/wailsjs/go/*.ts frontend/wailsjs/go/*/* | cksum)" || \
		{ echo "The bindings were stale. Commit the changes in frontend/wailsjs." >&2; exit 1; }
	cd frontend && npm run --silent lint

# SQLite is translated C, which the race detector slows several times over.
test-go:
	go test -race -gcflags='modernc.org/...=-race=false -d=checkptr=0' -timeout 15m ./...

test-unit:
	cd frontend && npm run --silent test

# ONLY narrows the run, as in `make test-window ONLY=board`.
test-window: test-programs
	cd frontend && npm run --silent e2e -- $(ONLY)

test-programs: $(FRONTEND)
	go build -ldflags '-s -w' -o $(TOOLS)/downbeat .
	go build -o $(TOOLS)/scripted-model ./engines/enginetest/serve
	go build -ldflags '-s -w' -tags dev,webkit2_41 -o $(TOOLS)/downbeat-browser .
	go build -ldflags '-s -w' -tags $(WINDOW),e2e -o $(TOOLS)/downbeat-native .

# Pictures of the native window, in both themes and at its smallest, in build/tools/screenshots.
screenshots: test-programs
	cd frontend && SCREENSHOTS=1 npm run --silent e2e -- screenshots

# Linux on x64 only. ONLY names parts, as in `make bench ONLY="mcp launch"`.
bench: build
	@build/setup.sh bench
	cd frontend && npx vite build bench --logLevel warn --emptyOutDir --outDir ../../$(TOOLS)/floor-page
	go build $(RELEASE) -tags $(WINDOW) -o $(TOOLS)/floor ./build/bench/floor
	go run ./build/bench $(ONLY)
