package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// A progressBar shows loading on a terminal, and nothing anywhere else.
type progressBar struct {
	terminal *os.File
	shown    string
}

func newProgressBar(w io.Writer) *progressBar {
	if f, ok := w.(*os.File); ok {
		if _, err := unix.IoctlGetWinsize(int(f.Fd()), unix.TIOCGWINSZ); err == nil {
			return &progressBar{terminal: f}
		}
	}
	return &progressBar{}
}

func (b *progressBar) show(loaded, total int64) {
	const width = 40
	if loaded >= total {
		b.clear() // before the log says more
		return
	}
	filled := int(loaded * width / total)
	b.draw(fmt.Sprintf("loading [%s%s] %d%%", strings.Repeat("#", filled), strings.Repeat(" ", width-filled), loaded*100/total))
}

func (b *progressBar) clear() { b.draw("") }

func (b *progressBar) draw(line string) {
	if b.terminal != nil && line != b.shown {
		b.shown = line
		_, _ = b.terminal.WriteString("\r\x1b[K" + line) // Loading goes on without it.
	}
}
