"""Rule-based baselines for the grounding game."""
