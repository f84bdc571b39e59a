from tests.support.browser import page, signed_in

__all__ = ["page", "signed_in"]
