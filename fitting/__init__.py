"""Fits the two scorers of the rules on simulated machines. It never reads a real recording."""
