"""OpenMP threads and SIMD lanes."""
