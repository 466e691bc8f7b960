package jdwp

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"time"
)

// A packet is its length, a number, flags, and then two bytes: a command and its set, or a reply's error.
const (
	headerSize    = 11
	replyFlag     = 0x80
	largestPacket = 256 << 20
	// mostQueued is how far a debugger may fall behind before the threads that report events wait for it.
	mostQueued = 8 << 20
)

type packet struct {
	id           uint32
	set, command uint8
	data         []byte
}

// link is the connection to one debugger. Any goroutine may use it.
type link struct {
	conn    net.Conn
	packets chan packet   // closed when the debugger has gone, or has broken the protocol
	done    chan struct{} // closed when no more will be written

	mu       sync.Mutex
	changed  sync.Cond
	queued   []byte
	held     []byte // events, while isHeld
	isHeld   bool
	isClosed bool
	lastID   uint32
}

// shakeHands answers a debugger's greeting, if admit agrees.
func shakeHands(c net.Conn, patience time.Duration, admit func() error) error {
	const greeting = "JDWP-Handshake"
	if patience > 0 {
		_ = c.SetReadDeadline(time.Now().Add(patience)) // the read fails too
	}
	got := make([]byte, len(greeting))
	if _, err := io.ReadFull(c, got); err != nil {
		return fmt.Errorf("handshake failed - %w", err)
	}
	if string(got) != greeting {
		return fmt.Errorf("handshake failed - received %q", got)
	}
	if err := admit(); err != nil {
		return err
	}
	_, _ = c.Write(got) // if the debugger has gone, its session ends at once
	_ = c.SetReadDeadline(time.Time{})
	return nil
}

func newLink(c net.Conn) *link {
	l := &link{conn: c, packets: make(chan packet), done: make(chan struct{})}
	l.changed.L = &l.mu
	go l.read()
	go l.write()
	return l
}

func (l *link) read() {
	defer close(l.packets)
	for {
		var header [headerSize]byte
		if _, err := io.ReadFull(l.conn, header[:]); err != nil {
			return
		}
		size := int64(binary.BigEndian.Uint32(header[:]))
		var data bytes.Buffer // it grows only by what really comes
		if size < headerSize || size > largestPacket {
			return
		} else if _, err := io.CopyN(&data, l.conn, size-headerSize); err != nil {
			return
		} else if header[8]&replyFlag != 0 {
			continue
		}
		select {
		case l.packets <- packet{binary.BigEndian.Uint32(header[4:]), header[9], header[10], data.Bytes()}:
		case <-l.done:
			return
		}
	}
}

func (l *link) write() {
	defer close(l.done)
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.queued) > 0 || !l.isClosed {
		if len(l.queued) == 0 {
			l.changed.Wait()
			continue
		}
		data := l.queued
		l.queued = nil
		l.mu.Unlock()
		_, err := l.conn.Write(data)
		if l.mu.Lock(); err != nil {
			l.isClosed, l.queued = true, nil
		}
		l.changed.Broadcast()
	}
}

// enqueue needs l.mu.
func (l *link) enqueue(queue *[]byte, id uint32, rest [3]byte, data []byte) {
	if !l.isClosed {
		*queue = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(*queue, uint32(headerSize+len(data))), id)
		*queue = append(append(*queue, rest[:]...), data...)
		l.changed.Broadcast()
	}
}

func (l *link) reply(id uint32, code errorCode, data []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.enqueue(&l.queued, id, [3]byte{replyFlag, byte(code >> 8), byte(code)}, data)
}

// report queues a composite event, and reports whether the caller should now awaitRoom.
func (l *link) report(data []byte) (isCrowded bool) {
	const eventSet, composite = 64, 100
	l.mu.Lock()
	defer l.mu.Unlock()
	queue := &l.queued
	if l.lastID++; l.isHeld {
		queue = &l.held
	}
	l.enqueue(queue, l.lastID, [3]byte{0, eventSet, composite}, data)
	return len(*queue) > mostQueued
}

func (l *link) awaitRoom() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for !l.isClosed && len(l.queued)+len(l.held) > mostQueued {
		l.changed.Wait()
	}
}

func (l *link) holdEvents(isHeld bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.isHeld = isHeld; !isHeld && !l.isClosed {
		l.queued, l.held = slices.Concat(l.queued, l.held), nil
		l.changed.Broadcast()
	}
}

// close gives the debugger a moment to take what is queued.
func (l *link) close() {
	const patience = 2 * time.Second
	l.mu.Lock()
	l.isClosed = true
	l.changed.Broadcast()
	l.mu.Unlock()
	_ = l.conn.SetWriteDeadline(time.Now().Add(patience)) // it fails only if the connection is closed
	<-l.done
	_ = l.conn.Close() // likewise
}
