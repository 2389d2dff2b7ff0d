"""Servers on loopback that speak the platforms' protocols."""
