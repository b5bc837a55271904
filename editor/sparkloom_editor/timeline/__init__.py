"""Time: the transport bar, and the tracks of emitters and keyframes."""
