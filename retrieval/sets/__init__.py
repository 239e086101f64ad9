"""Sets of stimuli that differ on one variable and match on others. No Django."""
