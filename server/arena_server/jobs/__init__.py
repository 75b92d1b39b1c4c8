"""A job's life on the server: waiting, claimed, played, and stored or discarded."""
