from django.contrib import admin
from django.urls import include, path

admin.site.site_header = admin.site.site_title = "Contextmode"

urlpatterns = [
    path("", include("chatbot.web.urls")),
    path("api/v1/", include("chatbot.api.urls")),
    path("admin/", admin.site.urls),
]
