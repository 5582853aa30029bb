package git

import "context"

// RemoteURL returns a remote's address as the person wrote it, or "" when there is no such remote.
func (r Repo) RemoteURL(ctx context.Context, remote string) (string, error) {
	return r.optional(ctx, "config", "--get", "remote."+remote+".url")
}

// Push sends a commit to a branch of a remote. It replaces history there only if that is still the commit last pushed,
// so a rebase goes through and nobody else's commit is lost.
func (r Repo) Push(ctx context.Context, remote, branch, commit, lastPushed string) error {
	args := []string{"push", "--quiet", "--no-follow-tags"}
	if lastPushed != "" {
		if extends, _ := r.Contains(ctx, commit, lastPushed); !extends {
			args = append(args, "--force-with-lease=refs/heads/"+branch+":"+lastPushed)
		}
	}
	return r.do(ctx, append(args, "--end-of-options", remote, commit+":refs/heads/"+branch)...)
}
