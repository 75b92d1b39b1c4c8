"""Building and running a bot's process, and talking to it in lines of JSON."""
