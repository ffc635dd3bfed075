"""Return a ghast's fireballs, after GhastTennis."""
