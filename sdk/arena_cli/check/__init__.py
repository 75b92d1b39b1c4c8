"""`arena check`: tries a bot on hard positions, and explains what goes wrong."""
