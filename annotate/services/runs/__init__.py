"""Calls to models: judging, generating and probing."""
