"""Turn the notebooks into a site, slide decks and print: the ``bayes-course`` command."""

import sys

# Where JupyterLab is installed, jsonschema would spend a second of every command on building this
# package's grammar of web addresses, which no notebook's schema uses.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
