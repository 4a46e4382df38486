"""The audit's report, the gate, comparisons of runs, and picking."""
