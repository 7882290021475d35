"""The layouts that a product file may have. The first that fits is used."""

from chatbot.knowledge.importers.layouts import magento, own, plain, shopify, woocommerce

LAYOUTS = (own.LAYOUT, shopify.LAYOUT, woocommerce.LAYOUT, magento.LAYOUT, plain.LAYOUT)
