"""Dropping rows to reduce an association, and judging the outcome on every dimension."""
