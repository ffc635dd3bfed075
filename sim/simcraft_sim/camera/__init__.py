"""What the player sees, with no display or OpenGL: Malmo's depth, colour-map and video frames."""
