"""What `simcraft run` puts around an unchanged Malmo script, in its process and in each Python that it starts."""
