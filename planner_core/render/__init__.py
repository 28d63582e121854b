"""Values as sentences, graphs and HTML. Nothing here does I/O, and users' text stays text."""
