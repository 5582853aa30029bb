package devserver

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"

	"downbeat/backend/conductor"
	"downbeat/backend/store"
)

const (
	portsKey = "worktree-ports"
	// The range is above the usual dev ports and below those that systems hand out themselves.
	firstPort, lastPort = 21000, 32000
)

func (s *Servers) prepareTurn(ctx context.Context, p *conductor.Preparation) error {
	if p.Ticket != nil && !p.Thread.Purpose.ReadOnly() {
		p.Env = append(p.Env, s.portEnv(ctx, p.Dir)...)
	}
	return nil
}

// portEnv gives a worktree the same port for as long as it exists, and any other folder none.
func (s *Servers) portEnv(ctx context.Context, dir string) []string {
	if filepath.Dir(dir) != s.d.Store.Path("worktrees") {
		return nil
	}
	ports, err := store.Setting[map[string]int](s.d.Store.Read(ctx), portsKey)
	if err == nil && ports[dir] == 0 {
		err = s.d.Store.Write(ctx, func(tx *store.Tx) (err error) {
			if ports, err = store.Setting[map[string]int](tx.DB, portsKey); err != nil || ports[dir] != 0 {
				return err
			}
			ports = withPort(ports, dir)
			return tx.SetSetting(portsKey, ports)
		})
	}
	if err != nil || ports[dir] == 0 {
		slog.Warn("a worktree has no port", "dir", dir, "error", err)
		return nil
	}
	return []string{fmt.Sprint("PORT=", ports[dir])}
}

func withPort(ports map[string]int, dir string) map[string]int {
	kept, taken := map[string]int{}, map[int]bool{}
	for other, port := range ports {
		if _, err := os.Stat(other); err == nil {
			kept[other], taken[port] = port, true
		}
	}
	for port := firstPort; port <= lastPort && kept[dir] == 0; port++ {
		if taken[port] {
			continue
		}
		if free, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			_ = free.Close()
			kept[dir] = port
		}
	}
	return kept
}
