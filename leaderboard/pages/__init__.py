"""The board's web server and pages."""
