"""The web console. It holds the key, so its users need none."""
