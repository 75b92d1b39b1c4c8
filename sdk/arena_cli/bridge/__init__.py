"""Plays a stdio bot in any language as a remote bot, from the team's own machine."""
