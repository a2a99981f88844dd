"""Scores as people read them: terminal tables, plots and HTML."""
