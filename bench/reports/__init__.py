"""From stored runs to ranked rows, files to publish and paired comparisons."""
