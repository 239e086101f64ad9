"""A module for each kind of thing, with its routes and their shapes."""
