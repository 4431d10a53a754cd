"""Stepping through disagreements, and the reviewer's decisions on them."""
