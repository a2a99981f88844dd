"""Other evaluation tools: Inspect, and the Hub's evaluation results."""
