"""What the map draws, as plain data for its scripts."""
