"""From samples to figures, and from figures to ranked rows."""
