"""Tool calls whose arguments are Java or JavaScript source text, as in two of BFCL's categories."""
