"""Minecraft's rules, one topic a module. Units are blocks, ticks, half-hearts and degrees."""
