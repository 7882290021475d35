"""The platforms that can be connected, a file each."""

from django.conf import settings

from chatbot.store.client import RequestLimits
from chatbot.store.platforms.platform import Platform
from chatbot.store.platforms.shopify import Shopify
from chatbot.store.platforms.woocommerce import WooCommerce

PLATFORMS: dict[str, type[Platform]] = {"woocommerce": WooCommerce, "shopify": Shopify}


def connected_platform(limits: RequestLimits) -> Platform | None:
    """None for a feed too, which is only a file."""
    platform = PLATFORMS.get(settings.CHATBOT_STORE)
    return platform(limits) if platform else None
