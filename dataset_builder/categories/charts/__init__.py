"""What the three chart categories share: looks, topics, curves and label placement."""
