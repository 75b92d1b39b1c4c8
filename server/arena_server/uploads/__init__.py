"""Hosted bots: their bundles, their trials, and the tables where they play."""
