"""Remote bots: their connections, and the seats that they hold."""
