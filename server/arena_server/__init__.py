"""What only an organiser runs. Private: it may change."""
