"""Draft, check, compare, approve and export plans."""
