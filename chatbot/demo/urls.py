from django.urls import path

from chatbot.demo.storefront import storefront

app_name = "demo"
urlpatterns = [
    path("", storefront, name="shelf"),
    path("<int:product_id>/", storefront, name="product"),
]
