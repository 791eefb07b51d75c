export CGO_ENABLED ?= 0

.PHONY: build run test race lint record docs bench demo-failover

build:
	go build -trimpath -o bin/redpoll ./cmd/redpoll

# Settings go in ARGS, as in: make run ARGS='--port 7000'
run: build
	bin/redpoll $(ARGS)

test:
	go test ./...

# Only the race detector itself needs a C compiler.
race:
	CGO_ENABLED=1 go test -race ./...

lint:
	go vet ./...
	golangci-lint run ./...

# Rewrites the replies in the transcripts from a real Redis 8.8.
record:
	go test ./tests -run TestTranscripts -record

# Rewrites the pages that are generated from the command and settings tables.
docs:
	go test ./server -run TestGeneratedDocs -update

# Measures Redpoll beside the servers named by REDIS_SERVER and VALKEY_SERVER, on
# Linux with two cores or more. Flags go in ARGS, as in: make bench ARGS='-rows piped/'
bench: build
	go run ./tests/bench $(ARGS) bin/redpoll $(REDIS_SERVER) $(VALKEY_SERVER)

# Kills a master under load, and counts the acknowledged writes that were lost.
# The Sentinels are real: redis-server on the PATH, or named by REDIS_SERVER.
demo-failover: build
	go run ./tests/demo-failover bin/redpoll
