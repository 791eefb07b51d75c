// Package tests checks Redpoll from outside, over a socket, with real Redis 8.8 as the authority.
//
// Transcripts and behaviour tests run anywhere. The differential and command-table tests need
// Redis: REDIS_SERVER names it, or else redis-server on PATH is used. Tests of moving data
// also use Valkey 9.1 and Redis 7.0, named by VALKEY_SERVER and OLD_REDIS_SERVER.
//
//	go test ./tests -run TestTranscripts -record
//	go test ./tests -run TestDifferential -seed 100 -seeds 50 -steps 20000
//	go test ./tests -run TestDifferential -commands '^Z' -skip-commands 'LEX'
//	go test ./tests -run TestFilesOfEveryVersionOpen -keep-files 0.2.0
package tests
