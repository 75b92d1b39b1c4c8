"""Finding, building and starting the user's own bots on this machine."""
