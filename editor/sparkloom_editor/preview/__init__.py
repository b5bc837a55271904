"""Playing the effect: the playhead, and the thread that simulates."""
