import os

import pytest

from rulenerc.formats.options import ReadOptions
from rulenerc.studio.labels import LabelledCorpus
from rulenerc.studio.session import StudioSession
from rulenerc.workbench.project import CORPUS, GRAMMAR, start_project


@pytest.fixture
def project(tmp_path):
    """What `rulenerc init en` writes."""
    start_project("en", tmp_path)
    return tmp_path.resolve()


@pytest.fixture
def open_session(project):
    def opened(corpus=CORPUS, output=None, grammar=GRAMMAR, **read_options):
        labelled = LabelledCorpus(
            str(project / corpus), ReadOptions(**read_options), output and os.fspath(project / output)
        )
        return StudioSession(project / grammar, labelled, [project / grammar])

    return opened
