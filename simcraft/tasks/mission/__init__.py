"""Any Malmo mission as a task."""
