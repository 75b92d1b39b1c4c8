"""The gRPC API. Each call is a small function that says who may make it."""
