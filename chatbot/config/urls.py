from django.contrib import admin
from django.urls import include, path

from chatbot.api.metrics import metrics

admin.site.site_header = admin.site.site_title = "Contextmode"

urlpatterns = [
    path("", include("chatbot.web.urls")),
    path("api/v1/", include("chatbot.api.urls")),
    path("metrics", metrics, name="metrics"),
    path("demo/", include("chatbot.demo.urls")),
    path("admin/", admin.site.urls),
]
