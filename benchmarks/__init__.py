"""Measuring the offline planner, and fitting its scorers."""
