"""Files for other tools, and theirs for us. A heavy library is imported only once it is needed."""
