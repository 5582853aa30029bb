package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// elapsed returns how long fn takes, in milliseconds.
func elapsed(fn func()) float64 {
	start := time.Now()
	fn()
	return millis(time.Since(start))
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func median(samples []float64) float64 { return percentile(samples, 50) }

func percentile(samples []float64, p int) float64 {
	return slices.Sorted(slices.Values(samples))[len(samples)*p/100]
}

// sideBySide takes turns between the samplers, after one round to warm up, so that a busy moment hits them all alike.
func sideBySide(rounds int, samplers ...func() float64) []float64 {
	samples := make([][]float64, len(samplers))
	for range rounds + 1 {
		for i, sample := range samplers {
			samples[i] = append(samples[i], sample())
		}
	}
	medians := make([]float64, len(samplers))
	for i := range samples {
		medians[i] = median(samples[i][1:])
	}
	return medians
}

func heading(title string, columns ...string) {
	fmt.Printf("\n### %s\n\n", title)
	row(columns...)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func figure(value float64) string {
	switch {
	case value < 10:
		return fmt.Sprintf("%.2f", value)
	case value < 100:
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.0f", value)
}

func atLeast(ratio, target float64) string { return verdict(ratio, ratio >= target) }

func atMost(ratio, target float64) string { return verdict(ratio, ratio <= target) }

func verdict(ratio float64, met bool) string {
	if met {
		return figure(ratio) + "×"
	}
	return figure(ratio) + "× **missed**"
}
