"""Well-known similarity metrics and VLM judges, for comparison."""
