"""The database: its tables, every query, transactions, migrations and backups."""
