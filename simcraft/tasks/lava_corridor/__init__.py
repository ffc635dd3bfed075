"""Run a corridor between walls of lava, after CallMePro."""
