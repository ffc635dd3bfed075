"""What a script imports in place of Microsoft's `malmo` package."""
