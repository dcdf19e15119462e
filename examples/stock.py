"""Stock levels."""


def remaining(in_stock: int, sold: int) -> int:
    """Return how many items are left after some were sold."""
    return in_stock + sold
