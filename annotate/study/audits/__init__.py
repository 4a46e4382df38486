"""Checking judges, in a study or in files alone: the report, the gate, drift and picking."""
