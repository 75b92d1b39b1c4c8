"""`arena replay` and `arena review`: going through logged matches, and weighing their moves."""
