package proc

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// KeeperMain returns at once: on Windows a Job Object does the keeper's work.
func KeeperMain() {}

// Shell returns the command that runs script in the platform's shell.
func Shell(script string) (path string, args []string) {
	return cmp.Or(os.Getenv("ComSpec"), "cmd.exe"), []string{"/d", "/s", "/c", script}
}

// ForTerminal returns a command to start on a pseudo-terminal, unsupervised.
func ForTerminal(command Command) *exec.Cmd {
	child := exec.Command(onPath(command.Path, command.Env), command.Args...)
	child.Dir, child.Env, child.SysProcAttr = command.Dir, command.Env, &syscall.SysProcAttr{}
	if line, needed := cmdLine(child.Path, command.Args); needed {
		child.Path, _ = Shell("")
		child.SysProcAttr.CmdLine = line
	}
	return child
}

// HangUp ends a started command from ForTerminal. Closing its console ends the rest.
func HangUp(child *exec.Cmd, _ <-chan struct{}) { _ = child.Process.Kill() }

// tree is a Job Object, which Windows empties when the app's handle to it closes.
type tree struct {
	child *exec.Cmd

	mu  sync.Mutex
	job windows.Handle
}

func startTree(_ string, command Command, streams stdio) (*tree, error) {
	child := ForTerminal(command)
	child.Stdin, child.Stdout, child.Stderr = streams.in, streams.out, streams.err
	// Suspended, the program cannot spawn anything before it is in the job.
	child.SysProcAttr.CreationFlags = windows.CREATE_SUSPENDED | windows.CREATE_NO_WINDOW
	job, err := newJob()
	if err != nil {
		return nil, err
	}
	if err = child.Start(); err == nil {
		if err = enroll(job, uint32(child.Process.Pid)); err != nil {
			_ = child.Process.Kill()
			_ = child.Wait()
		}
	}
	if err != nil {
		_ = windows.CloseHandle(job)
		return nil, err
	}
	return &tree{child: child, job: job}, nil
}

// onPath resolves a bare name on the child's PATH, where exec would use the app's.
func onPath(name string, env []string) string {
	if filepath.Base(name) != name {
		return name
	}
	for _, dir := range filepath.SplitList(Getenv(env, "PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(path) {
			return path
		}
	}
	return name
}

func newJob() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		_ = windows.CloseHandle(job)
		return 0, err
	}
	return job, nil
}

// enroll puts a suspended process in the job and lets it run.
func enroll(job windows.Handle, pid uint32) error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, pid)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	if err := windows.AssignProcessToJobObject(job, process); err != nil {
		return err
	}
	threads, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPTHREAD, 0)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(threads) }()
	entry := windows.ThreadEntry32{Size: uint32(unsafe.Sizeof(windows.ThreadEntry32{}))}
	for err = windows.Thread32First(threads, &entry); err == nil; err = windows.Thread32Next(threads, &entry) {
		if entry.OwnerProcessID != pid {
			continue
		}
		thread, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME, false, entry.ThreadID)
		if err != nil {
			return err
		}
		_, err = windows.ResumeThread(thread)
		return errors.Join(err, windows.CloseHandle(thread))
	}
	return err
}

func (t *tree) end() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.job != 0 {
		_ = windows.TerminateJobObject(t.job, 1)
	}
}

func (t *tree) wait() (int, error) {
	err := t.child.Wait()
	t.end()
	for t.activeProcesses() > 0 {
		time.Sleep(10 * time.Millisecond)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	_ = windows.CloseHandle(t.job)
	t.job = 0
	if t.child.ProcessState == nil {
		return -1, err
	}
	return t.child.ProcessState.ExitCode(), nil
}

func (t *tree) activeProcesses() uint32 {
	var accounting struct { // JOBOBJECT_BASIC_ACCOUNTING_INFORMATION
		times                                 [4]int64
		pageFaults, total, active, terminated uint32
	}
	_ = windows.QueryInformationJobObject(t.job, windows.JobObjectBasicAccountingInformation,
		uintptr(unsafe.Pointer(&accounting)), uint32(unsafe.Sizeof(accounting)), nil)
	return accounting.active
}
