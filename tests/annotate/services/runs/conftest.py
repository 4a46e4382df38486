import pytest

from tests.annotate.services.runs.support import configure
from tests.judging.conftest import api  # noqa: F401
from tests.support import fill


@pytest.fixture
def judge(study, api, cli):  # noqa: F811
    """Six prompts, 18 pairs, five of them sampled, and one judge."""
    configure(fill(study, pairs=5), api)
    return lambda *arguments, code=0: cli("judge", "--study", study.folder, *arguments, code=code)
