"""One judge for each kind of answer."""
