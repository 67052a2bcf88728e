from django.urls import path

from people.api import views

urlpatterns = [
    path("me", views.MeView.as_view()),
    path("me/sign-on", views.LinkView.as_view()),
]
