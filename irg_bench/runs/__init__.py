"""Run folders, and the driver that fills them."""
