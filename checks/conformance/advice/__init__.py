"""Scenarios that follow the advice of `ctxrot audit`, and see what comes of it."""
