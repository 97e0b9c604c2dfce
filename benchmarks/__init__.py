"""Speed and memory, measured side by side. Run each as `python -m benchmarks.NAME`."""
