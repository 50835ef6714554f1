import os
from pkgutil import resolve_name

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "console.settings"
django.setup()
resolve_name("docs.generate.pages:write_pages")()
