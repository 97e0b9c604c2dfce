"""Files, records, sheets and downloads."""
