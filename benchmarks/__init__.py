"""Speed, memory and quality measurements. Each module writes one page of docs/benchmarks."""
