"""Passwords, second factors and sessions, most of them as settings of allauth."""

from console.settings import environment

AUTH_USER_MODEL = "tenants.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_ADAPTER = "console.sign_in.adapters.AccountAdapter"
ACCOUNT_FORMS = {"login": "console.sign_in.adapters.PasswordForm"}
MFA_ADAPTER = "console.sign_in.adapters.SecondFactorAdapter"
MFA_ALLOW_UNVERIFIED_EMAIL = True  # nobody signs themselves up, and `issue_password` removes a squatter's
MFA_RECOVERY_CODES_SHOW_ONCE = True
MFA_TOTP_ISSUER = "Fleetlens"
MFA_TOTP_TOLERANCE = 1
#: How many proxies add to `X-Forwarded-For`, so that sign-in limits go by the client's address. Default: 0.
ALLAUTH_TRUSTED_PROXY_COUNT = int(environment.text("FLEETLENS_PROXY_COUNT", "[0-9]{1,2}", "a whole number", "0"))
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
SESSION_COOKIE_NAME = "fleetlens_session"
SESSION_COOKIE_AGE = 12 * 60 * 60
