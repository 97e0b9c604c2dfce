"""Reports over stored runs: files to publish, and paired comparisons."""
