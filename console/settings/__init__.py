"""Every setting has a default that works. docs/running.md lists the environment variables."""

from console.settings.base import *
from console.settings.jobs import *
from console.settings.services import *
from console.settings.sign_in import *
from console.settings.web import *
