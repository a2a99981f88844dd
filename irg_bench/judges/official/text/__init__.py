"""Reading both images, and finding the labels that differ."""
