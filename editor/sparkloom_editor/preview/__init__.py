"""Playing the effect: the playhead, the simulation thread, the viewport and the timeline."""
