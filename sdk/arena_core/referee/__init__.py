"""Plays a job against four abstract seats. It knows no gRPC, Docker or SQL."""
