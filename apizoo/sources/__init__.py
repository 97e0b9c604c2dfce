"""Where a catalog comes from: names, shipped benchmarks, live servers, and several of them joined."""
