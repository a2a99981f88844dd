"""Rule-based baselines for the reconstruction game."""
