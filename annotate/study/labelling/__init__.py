"""From a drawn pair to its labels: the queue, hidden checks, screening and adjudication."""
