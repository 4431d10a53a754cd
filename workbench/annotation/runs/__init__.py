"""What a run has left to do, what that may cost, and who is doing it."""
