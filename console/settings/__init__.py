"""Django's settings. Each has a default that works, and `environment` reads those that an operator can set."""

from console.settings.base import *
from console.settings.jobs import *
from console.settings.services import *
from console.settings.sign_in import *
from console.settings.web import *
