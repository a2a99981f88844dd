"""The canvas, pen, colours and geometry that generated targets share."""
