"""A person plays a task, through its own actions. Only `window` and `session` need pygame."""
