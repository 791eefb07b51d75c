// This program is built as a module of its own, and runs a queue through a server inside it.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"log"
	"net"
	"time"

	"github.com/redpoll/redpoll/server"
)

func main() {
	srv, err := server.New(server.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(runQueue(srv.Addr().String()), srv.Close()); err != nil {
		log.Fatal(err)
	}
	fmt.Println("ok: a queue through an embedded server")
}

func runQueue(address string) error {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = conn.Write([]byte("LPUSH jobs resize upload\r\nRPOP jobs\r\n"))
	if err := errors.Join(err, conn.SetDeadline(time.Now().Add(30*time.Second))); err != nil {
		return err
	}
	replies := bufio.NewScanner(conn)
	for _, want := range []string{":2", "$6", "resize"} {
		if replies.Scan(); replies.Text() != want {
			return errors.Join(fmt.Errorf("got %q, expected %q", replies.Text(), want), replies.Err())
		}
	}
	return nil
}
