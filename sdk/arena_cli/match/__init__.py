"""`arena match`: plays two bots against each other, and reports which is better."""
