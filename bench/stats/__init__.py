"""Intervals, paired tests and AUROC, over plain numbers."""
