"""The game: Minecraft 1.11.2 as Project Malmo alters it, for a batch of worlds at once."""
