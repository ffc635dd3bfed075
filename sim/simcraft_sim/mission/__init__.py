"""Malmo missions and levels, as typed descriptions, as XML and as arrays."""
