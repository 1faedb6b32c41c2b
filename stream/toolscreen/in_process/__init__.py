"""Admission inside an agent's own process."""
