from django.urls import path

from accounts_app.api import views

urlpatterns = [
    path("quota", views.QuotaView.as_view()),
    path("account-sharing", views.ShareableView.as_view()),
    path("accounts/<int:account_id>/share", views.ShareView.as_view()),
    path("accounts/<int:account_id>/login", views.LoginView.as_view()),
    path("sessions/<int:session_id>/quota", views.SessionQuotaView.as_view()),
    path("sessions/<int:session_id>/move", views.MoveView.as_view()),
]
