"""Local pages for people: voting, and playing by hand."""
