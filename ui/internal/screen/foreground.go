package screen

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
	"unsafe"
)

// Foreground runs a program as a shell would, as the terminal's own process group. In
// ours, a ctrl+c meant for a slow ssh would close the interface and roll back its creates.
type Foreground struct {
	*exec.Cmd
	Terminal io.Writer
}

// InForeground returns a command for tea.Exec.
func InForeground(ctx context.Context, args []string) *Foreground {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	// Killed outright, it would leave the terminal raw.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, time.Second
	return &Foreground{Cmd: cmd}
}

// SetStdin implements tea.ExecCommand.
func (f *Foreground) SetStdin(r io.Reader) { f.Stdin = r }

// SetStdout implements tea.ExecCommand.
func (f *Foreground) SetStdout(w io.Writer) { f.Stdout, f.Terminal = w, w }

// SetStderr implements tea.ExecCommand.
func (f *Foreground) SetStderr(w io.Writer) { f.Stderr = w }

// Run implements tea.ExecCommand.
func (f *Foreground) Run() error {
	var ours int32
	tty, isFile := f.Terminal.(*os.File)
	if !isFile || groupControl(tty, syscall.TIOCGPGRP, &ours) != nil {
		return f.Cmd.Run() // it is not the controlling terminal, so it sends no signals
	}
	// Nothing would continue a stopped program, and taking the terminal back would stop this one.
	signal.Ignore(syscall.SIGTSTP, syscall.SIGTTOU)
	f.SysProcAttr = &syscall.SysProcAttr{Foreground: true, Ctty: int(tty.Fd())}
	err := f.Cmd.Run()
	return errors.Join(err, groupControl(tty, syscall.TIOCSPGRP, &ours))
}

// groupControl reads or sets a terminal's foreground process group.
func groupControl(tty *os.File, request uintptr, group *int32) error {
	_, _, errno := syscall.Syscall(syscall.SYS_IOCTL, tty.Fd(), request, uintptr(unsafe.Pointer(group)))
	if errno != 0 {
		return errno
	}
	return nil
}
