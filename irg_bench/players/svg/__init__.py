"""The `svg:` back end: a chat model draws by writing SVG."""
