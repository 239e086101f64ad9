"""One download for a reviewer: the data, the methods, the tables, the figures and an R script."""
