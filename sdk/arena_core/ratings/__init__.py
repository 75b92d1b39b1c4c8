"""Ratings, as plain functions of results."""
