package proc

import (
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"time"
)

const (
	// grace is how long a tree has to leave by itself before it is killed.
	grace          = time.Second
	stderrTailSize = 16 << 10
)

// Process is a running program with everything that it spawned. When the program exits, the rest is ended.
type Process struct {
	Stdin io.WriteCloser
	// Stdout can still be read after Done, up to its end.
	Stdout io.ReadCloser

	tree     *tree
	stderr   tail
	done     chan struct{}
	exitCode int
	err      error
}

// stdio holds the child's ends of its standard streams.
type stdio struct{ in, out, err *os.File }

func (s *Supervisor) start(command Command) (*Process, error) {
	childIn, stdin, inErr := os.Pipe()
	stdout, childOut, outErr := os.Pipe()
	stderr, childErr, errErr := os.Pipe()
	defer closeAll(childIn, childOut, childErr)

	child := stdio{childIn, childOut, childErr}
	if command.MergeStderr {
		child.err = childOut
	}
	var tree *tree
	err := errors.Join(inErr, outErr, errErr)
	if err == nil {
		tree, err = startTree(s.keeperPath, command, child)
	}
	if err != nil {
		closeAll(stdin, stdout, stderr)
		return nil, err
	}

	gone := make(chan struct{})
	p := &Process{Stdin: stdin, Stdout: output{stdout, gone}, tree: tree, done: make(chan struct{})}
	var copied sync.WaitGroup
	copied.Go(func() { _, _ = io.Copy(&p.stderr, output{stderr, gone}) })
	go func() {
		p.exitCode, p.err = tree.wait()
		close(gone)
		closeAll(stdin)
		_ = stdout.SetReadDeadline(time.Now().Add(grace))
		_ = stderr.SetReadDeadline(time.Now().Add(grace))
		copied.Wait()
		close(p.done)
	}()
	return p, nil
}

// Done is closed when the whole tree is gone.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait blocks until Done. A program ended by a signal has 128 plus its number as its code.
// A non-zero code is not an error: err means that the outcome is unknown.
func (p *Process) Wait() (exitCode int, err error) {
	<-p.done
	return p.exitCode, p.err
}

// End asks the tree to terminate, kills what is left after a second, and returns when all of it is gone.
func (p *Process) End() {
	_ = p.Stdin.Close()
	p.tree.end()
	<-p.done
}

// Finish closes Stdin and gives the program some time to leave by itself, as an agent saving its history needs.
func (p *Process) Finish(patience time.Duration) {
	_ = p.Stdin.Close()
	select {
	case <-p.done:
	case <-time.After(patience):
		p.End()
	}
}

// StderrTail returns the last 16 kB of standard error.
func (p *Process) StderrTail() string { return p.stderr.String() }

// output is a pipe that ends with its tree, even if a process that escaped still holds the other end.
type output struct {
	file *os.File
	gone <-chan struct{}
}

func (o output) Read(into []byte) (int, error) {
	select {
	case <-o.gone:
		_ = o.file.SetReadDeadline(time.Now().Add(grace))
	default:
	}
	n, err := o.file.Read(into)
	if err != nil {
		closeAll(o.file)
		return n, io.EOF
	}
	return n, nil
}

func (o output) Close() error { return o.file.Close() }

type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, data...)
	t.data = t.data[max(0, len(t.data)-stderrTailSize):]
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.ToValidUTF8(string(t.data), "")
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
