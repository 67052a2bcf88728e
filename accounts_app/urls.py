from django.urls import path

from accounts_app import api

urlpatterns = [
    path("quota", api.QuotaView.as_view()),
    path("account-sharing", api.ShareableView.as_view()),
    path("accounts/<int:account_id>/share", api.ShareView.as_view()),
    path("accounts/<int:account_id>/login", api.LoginView.as_view()),
    path("sessions/<int:session_id>/quota", api.SessionQuotaView.as_view()),
    path("sessions/<int:session_id>/move", api.MoveView.as_view()),
]
