"""Playing one job or trial, in the same way on the server and on a worker."""
