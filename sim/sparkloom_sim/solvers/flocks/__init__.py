"""Birds, fish and swarms, which steer by their neighbours."""
