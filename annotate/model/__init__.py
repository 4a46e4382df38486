"""The typed vocabulary and the settings. Nothing here reads or writes anything."""
