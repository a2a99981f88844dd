"""Known-answer probes for judges. They are made by rule and are not human votes."""
