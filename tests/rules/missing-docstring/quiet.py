def pay():
    """Pays."""


def _charge():
    pass


def test_pay():
    pass
