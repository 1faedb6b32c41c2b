"""Measures a policy on labelled rows."""
