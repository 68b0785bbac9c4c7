"""Simulated listening for the demo, the tests and the benchmarks."""
