"""`arena play`: a person at the terminal, with three bots."""
