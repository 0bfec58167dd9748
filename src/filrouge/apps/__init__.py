"""The four applications that come with filrouge, each in a package of its own."""
