"""The runner: a detached process that sends the requests of a run and stores the replies."""
