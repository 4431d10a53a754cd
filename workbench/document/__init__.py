"""Sentences, tables and figures as plain values, and the ways to draw them. Nothing here knows of bias."""
