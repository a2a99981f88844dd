"""Targets for the structures and grounding games."""
