package netloop

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// These calls never wait, so they are made raw: telling the scheduler of each
// would cost more than running the command.

func receive(fd int, room []byte) (int, unix.Errno) {
	n, _, errno := unix.RawSyscall6(unix.SYS_RECVFROM, uintptr(fd), uintptr(unsafe.Pointer(&room[0])), uintptr(len(room)), 0, 0, 0)
	return int(n), errno
}

func transmit(fd int, data []byte) (int, unix.Errno) {
	n, _, errno := unix.RawSyscall6(unix.SYS_SENDTO, uintptr(fd), uintptr(unsafe.Pointer(&data[0])), uintptr(len(data)), unix.MSG_NOSIGNAL, 0, 0)
	return int(n), errno
}

func pollNow(epoll int, events []unix.EpollEvent) (int, error) {
	n, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(epoll), uintptr(unsafe.Pointer(&events[0])), uintptr(len(events)), 0, 0, 0)
	if errno != 0 {
		return -1, errno
	}
	return int(n), nil
}

type sender struct {
	pieces  [maxPieces][]byte
	vectors [maxPieces]unix.Iovec
	sealed  []byte
}

// send writes a client's outbox. It returns EAGAIN if some is left.
func (s *sender) send(fd int, c *conn) unix.Errno {
	client := c.client
	// A client that reads fast must not keep the loop to itself.
	const maxWrites = 2
	for range maxWrites {
		if errno := c.tunnel.drain(fd); errno != 0 {
			return errno
		}
		pieces := client.Outbox(s.pieces[:0], maxPieces)
		if len(pieces) == 0 {
			return 0
		}
		n, errno := s.write(fd, c.tunnel, pieces)
		clear(pieces)
		if errno == unix.EINTR {
			break
		}
		if errno != 0 {
			return errno
		}
		client.Sent(n)
	}
	if len(client.Outbox(s.pieces[:0], 1)) == 0 && !c.tunnel.behind() {
		return 0
	}
	return unix.EAGAIN
}

func (s *sender) write(fd int, t *tunnel, pieces [][]byte) (int, unix.Errno) {
	if t != nil {
		return t.seal(fd, pieces, &s.sealed)
	}
	if len(pieces) == 1 {
		return transmit(fd, pieces[0])
	}
	vectors := s.vectors[:len(pieces)]
	for i, piece := range pieces {
		vectors[i].Base = &piece[0]
		vectors[i].SetLen(len(piece))
	}
	message := unix.Msghdr{Iov: &vectors[0]}
	message.SetIovlen(len(vectors))
	n, _, errno := unix.RawSyscall(unix.SYS_SENDMSG, uintptr(fd), uintptr(unsafe.Pointer(&message)), unix.MSG_NOSIGNAL)
	clear(vectors)
	return int(n), errno
}
