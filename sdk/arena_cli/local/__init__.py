"""What a competitor does with no server: start a bot, check it, match it, study it."""
