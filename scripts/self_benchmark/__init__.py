"""A benchmark of splitline itself: its speed beside its peers, and how far to trust it."""
