"""Put judges in a study, and look at what they left."""

from collections import Counter

import tomlkit

from tests.support import frame


def configure(study, api, name="judy", section="judges", **settings):
    document = tomlkit.parse(study.settings_path.read_text())
    usual = {"base_url": api.url, "model": name, "family": "famzqone"}
    document.setdefault(section, tomlkit.table(True))[name] = usual | settings
    study.settings_path.write_text(tomlkit.dumps(document))


def read(study, what):
    """The rows of a query, or of a function of a transaction."""
    if isinstance(what, str):
        return frame(study, what)
    with study.store.read() as db:
        return what(db)


def asked(api):
    return Counter(request.answers for request in api.requests)
