"""Which pairs people label, with what chance, and how many a question needs."""
