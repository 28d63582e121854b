"""Running a verified flow."""
