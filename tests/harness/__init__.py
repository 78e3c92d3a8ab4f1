"""Private servers and Trailgate homes, for the end-to-end tests, the benchmarks and the demo."""
