"""The server's side of Temporal, which hands jobs and trials to workers."""
