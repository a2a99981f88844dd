"""Comparing scored runs: pure functions, one module a question."""
