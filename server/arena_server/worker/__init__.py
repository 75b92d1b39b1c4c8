"""`arena worker`: takes jobs and trials from Temporal, and plays them."""
