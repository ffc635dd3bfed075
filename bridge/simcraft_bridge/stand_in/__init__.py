"""The stand-in: the mod's side of the protocol over the simulator. It is not Minecraft, and says so."""
