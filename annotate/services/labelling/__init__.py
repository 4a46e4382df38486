"""The queue, hidden checks, screening's effect on both, and adjudication."""
