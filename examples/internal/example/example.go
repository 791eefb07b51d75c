// Package example connects the examples to a server.
package example

import (
	"context"
	"errors"
	"flag"
	"log"

	"github.com/redis/go-redis/v9"

	"github.com/redpoll/redpoll/server"
)

// A Program is what an example does once it is connected.
type Program func(context.Context, *redis.Client) error

// Main runs a program on the server that the -addr flag names, or else on one of its own.
func Main(program Program) {
	address := flag.String("addr", "", "a server's `host:port`; without it, one runs inside this program")
	flag.Parse()
	if err := run(*address, program); err != nil {
		log.Fatal(err)
	}
}

func run(address string, program Program) (err error) {
	if address == "" {
		srv, failure := server.New(server.Options{})
		if failure != nil {
			return failure
		}
		defer func() { err = errors.Join(err, srv.Close()) }()
		address = srv.Addr().String()
	}
	client := redis.NewClient(&redis.Options{Addr: address})
	return errors.Join(program(context.Background(), client), client.Close())
}
