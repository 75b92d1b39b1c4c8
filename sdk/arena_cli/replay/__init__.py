"""`arena replay`: steps through a logged match."""
