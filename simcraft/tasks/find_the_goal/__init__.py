"""Walk to a block across a room, after MarLo."""
