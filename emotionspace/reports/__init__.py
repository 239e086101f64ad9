"""Results in sentences, and the numbers behind the charts that templates draw, with positions as percentages."""
