"""The writes and reads that a host project calls."""
