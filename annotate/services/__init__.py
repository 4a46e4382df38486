"""The rules, one subject each. A service takes the store and the settings, and holds no query."""
