"""Receiving uploads, and seeing each through its build and trial."""
