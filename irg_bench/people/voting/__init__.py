"""Collecting people's votes on renderings: studies, vote files, the page and the results."""
