"""Describes the public interface, and checks that it still holds all that each release had.

A description is a text file with one line for each item: `KIND NAME`, or `KIND NAME: DETAIL`.
"""
