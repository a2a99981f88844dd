"""Builds the targets, the probes and the human preference splits."""
