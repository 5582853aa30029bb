package desktop

import (
	"context"

	"downbeat/backend/delivery"
	"downbeat/backend/forge"
)

// Landing says how a board lands its tickets: "local", "gh" or "glab".
func (a *API) Landing(boardID int64) (string, error) {
	return get(a, func(ctx context.Context) (string, error) { return a.app.Forge.Landing(ctx, boardID) })
}

// SetLanding changes it.
func (a *API) SetLanding(boardID int64, way string) error {
	return a.do(func(ctx context.Context) error { return a.app.Forge.SetLanding(ctx, boardID, way) })
}

// Publish pushes a ticket's work, and opens or updates its pull request.
func (a *API) Publish(request delivery.MergeRequest) (forge.Request, error) {
	return get(a, func(ctx context.Context) (forge.Request, error) {
		return a.app.Forge.Publish(ctx, request.Target, request.Reviewed)
	})
}

// RequestStatus asks the host about a pull request.
func (a *API) RequestStatus(target delivery.Target) (forge.Status, error) {
	return get(a, func(ctx context.Context) (forge.Status, error) { return a.app.Forge.Status(ctx, target) })
}

// SendRequestFeedback gives the agent the failed logs and the comments with these ids.
func (a *API) SendRequestFeedback(target delivery.Target, commentIDs []string) (delivery.Started, error) {
	return get(a, func(ctx context.Context) (delivery.Started, error) {
		return a.app.Forge.SendFeedback(ctx, target, commentIDs)
	})
}
