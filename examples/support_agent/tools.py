"""The shop's own tools, as in examples/shop.json. They know nothing of approvals."""

from strands import tool

ORDERS = {"A1042": "It was delivered on Monday.", "A2077": "It left the depot today, and should arrive tomorrow."}
HANDBOOK = {
    "warranty": "The warranty lasts two years from delivery.",
    "open": "The shop is open from Monday to Saturday, 9 to 18.",
    "return": "Unused items can be returned within 30 days.",
}


@tool
def order_status(order_id: str) -> str:
    """Look up where an order is, and when it should arrive.

    Args:
        order_id: The letter A and four digits.
    """
    return ORDERS.get(order_id, f"There is no order {order_id}.")


@tool
def book_repair(item: str, day: str) -> str:
    """Book a day at the workshop to have an item repaired.

    Args:
        item: What is to be repaired.
        day: A date, or a day of the week.
    """
    return f"The workshop expects the {item} on {day}."


@tool
def search_handbook(query: str) -> str:
    """Search the shop's handbook for policies, opening hours and warranty terms.

    Args:
        query: What to look for.
    """
    return " ".join(text for word, text in HANDBOOK.items() if word in query.lower()) or "The handbook does not say."


@tool
def refund(order_id: str, amount: float) -> str:
    """Pay money back to the customer for an order.

    Args:
        order_id: The letter A and four digits.
        amount: How much to pay back.
    """
    return f"Paid back {amount:.2f} for order {order_id}."
