package main

import (
	"os"
	"strings"
	"testing"
)

func TestChartIsDrawnFromTheTable(t *testing.T) {
	page, err := os.ReadFile("../../docs/performance.md")
	if err != nil {
		t.Fatal(err)
	}
	chart, err := os.ReadFile("../../docs/performance.svg")
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(string(chart), ">gson<") {
		t.Error("the chart has no bar for gson")
	}
	if draw(string(page)) != string(chart) {
		t.Error("the chart is out of date: go -C benchmarks run ./chart")
	}
}
