"""The layered model: pixels predict what is seen, both predict how it is judged, and all three what is felt."""
