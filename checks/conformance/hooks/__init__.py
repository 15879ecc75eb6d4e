"""Scenarios in which the client runs `ctxrot hook`."""
