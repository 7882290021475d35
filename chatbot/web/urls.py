from django.urls import path

from chatbot.web import health, images, pages

app_name = "web"
urlpatterns = [
    path("", pages.chat_page, name="chat"),
    path("chat/images", images.upload, name="upload"),
    path("chat/images/<uuid:image_id>", images.download, name="image"),
    path("healthz", health.healthz, name="healthz"),
]
