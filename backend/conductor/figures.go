package conductor

import (
	"fmt"
	"strings"
	"time"

	"downbeat/backend/turn"
)

// figures reads like "8.2 s · 1.9k in · 14k cached · 640 out · $0.02".
func (r Run) figures() string {
	if r.Status == StatusRunning {
		return ""
	}
	parts := []string{"time unknown"}
	if r.EndedAt != nil {
		parts[0] = Span(r.EndedAt.Sub(r.StartedAt))
	}
	if r.Tokens != nil && *r.Tokens == (turn.Tokens{}) && !r.TokensPartial && r.CostUSD != nil && *r.CostUSD == 0 {
		return parts[0] + " · no model"
	}
	if r.Tokens == nil {
		parts = append(parts, "tokens unknown")
	} else {
		parts = append(parts, Count(r.Tokens.Input+r.Tokens.CacheWrite)+" in")
		if r.Tokens.CacheRead > 0 {
			parts = append(parts, Count(r.Tokens.CacheRead)+" cached")
		}
		if parts = append(parts, Count(r.Tokens.Output)+" out"); r.TokensPartial {
			parts[len(parts)-1] += " (partial)"
		}
	}
	switch {
	case r.CostUSD == nil:
		parts = append(parts, "cost unknown")
	case *r.CostUSD > 0 && *r.CostUSD < 0.005:
		parts = append(parts, "<$0.01")
	default:
		parts = append(parts, fmt.Sprintf("$%.2f", *r.CostUSD))
	}
	return strings.Join(parts, " · ")
}

// Span writes a length of time as a run's figures do.
func Span(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d < time.Hour:
		return fmt.Sprintf("%d min %d s", int(d.Minutes()), int(d.Seconds())%60)
	}
	return fmt.Sprintf("%d h %d min", int(d.Hours()), int(d.Minutes())%60)
}

// Count writes a number of tokens as a run's figures do.
func Count(n int64) string {
	switch {
	case n < 1000:
		return fmt.Sprint(n)
	case n < 9950:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	case n < 999_500:
		return fmt.Sprintf("%.0fk", float64(n)/1e3)
	}
	return fmt.Sprintf("%.1fM", float64(n)/1e6)
}
