export CGO_ENABLED ?= 0
# Every x86 processor since 2011 has this level. Below it, Go checks for the bit-counting instruction at each word.
export GOAMD64 ?= v2

PREFIX ?= /usr/local
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
VERSION := $(shell sed -n 's/^[[:space:]]*Version *= "\(.*\)"/\1/p' server/server.go)

.PHONY: build install uninstall dist run test race soak lint record docs profile bench demo-failover

build:
	go build -trimpath -o bin/redpoll ./cmd/redpoll

install: build
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/redpoll "$(DESTDIR)$(PREFIX)/bin/redpoll"

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/bin/redpoll"

# Writes an archive for each of PLATFORMS to dist/, with their checksums.
dist:
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*}; arch=$${platform#*/}; name=redpoll-$(VERSION)-$$os-$$arch; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build -trimpath -ldflags=-s -o dist/$$name/redpoll ./cmd/redpoll; \
		cp -R LICENSE README.md CHANGELOG.md docs dist/$$name; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) *.tar.gz >SHA256SUMS

# Settings go in ARGS, as in: make run ARGS='--port 7000'
run: build
	bin/redpoll $(ARGS)

test:
	go test -timeout 20m ./...

# Only the race detector itself needs a C compiler.
race:
	CGO_ENABLED=1 go test -race -pgo=off -timeout 40m ./...

# Runs mixed load for SOAK_TIME, and fails if memory, descriptors or goroutines grow.
SOAK_TIME ?= 10m
soak:
	go test ./tests -run '^TestSoak$$' -timeout 0 -v -soak $(SOAK_TIME)

lint:
	go vet ./...
	golangci-lint run ./...

# Rewrites the replies in the transcripts from a real Redis 8.8.
record:
	go test ./tests -run TestTranscripts -record

# Rewrites the pages that are generated from the command and settings tables.
docs:
	go test ./server ./internal/config -run TestGeneratedDocs -update

# Rewrites the profile that guides the compiler. Run it after changing a command's way through the engine.
profile:
	go test -trimpath ./server -run '^$$' -bench 'Engine/./^pipelined' -benchtime 2s -o bin/server.test -cpuprofile "$(CURDIR)/cmd/redpoll/default.pgo"

# Measures Redpoll beside the servers named by REDIS_SERVER and VALKEY_SERVER, on
# Linux with two cores or more. Flags go in ARGS, as in: make bench ARGS='-rows piped/'
bench: build
	go run ./tests/bench $(ARGS) bin/redpoll $(REDIS_SERVER) $(VALKEY_SERVER)

# Kills a master under load, and counts the acknowledged writes that were lost.
# The Sentinels are real: redis-server on the PATH, or named by REDIS_SERVER.
demo-failover: build
	go run ./tests/demo-failover bin/redpoll
