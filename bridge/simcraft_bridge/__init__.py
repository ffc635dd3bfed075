"""Talking to Project Malmo: its protocol, a back end over a pool of its clients, and a stand-in for the game."""
