"""What writes replies and summaries."""
