"""Builds the gate and the encoder that ship in `toolscreen_detectors.models`."""
