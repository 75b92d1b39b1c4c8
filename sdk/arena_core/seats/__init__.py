"""What a seat can be."""
