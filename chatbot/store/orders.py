"""An order, as far as a customer may be told of it. It holds no address and no phone number."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from enum import StrEnum


class Status(StrEnum):
    UNPAID = "unpaid"
    ON_HOLD = "on_hold"
    PROCESSING = "processing"
    PARTLY_SHIPPED = "partly_shipped"
    SHIPPED = "shipped"
    DELIVERED = "delivered"
    COMPLETED = "completed"
    CANCELLED = "cancelled"
    REFUNDED = "refunded"
    FAILED = "failed"


@dataclass(frozen=True)
class OrderItem:
    name: str
    quantity: int


@dataclass(frozen=True)
class Tracking:
    carrier: str = ""
    number: str = ""
    url: str = ""


@dataclass(frozen=True)
class Order:
    number: str
    # A `Status`, or the shop's own word for one.
    status: str
    # Whose it is. These decide who may see it, and are never shown.
    email: str = field(default="", repr=False)
    customer_id: str = field(default="", repr=False)
    placed_on: date | None = None
    items: Sequence[OrderItem] = ()
    total: Decimal | None = None
    currency: str = ""
    tracking: Sequence[Tracking] = ()
