from dmn.naming import Unique, is_expression, name_from

__all__ = ["Unique", "is_expression", "name_from"]
