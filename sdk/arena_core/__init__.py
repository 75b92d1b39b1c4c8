"""Playing and checking matches, with no database, Docker or listener. Private: it may change."""
