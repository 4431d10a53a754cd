"""Checks on one result."""
