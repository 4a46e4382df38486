"""Where a study is kept: its tables, transactions, migrations and backups."""
