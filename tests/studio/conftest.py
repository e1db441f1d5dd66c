import os

import pytest

from rulenerc.formats.options import Reading
from rulenerc.studio.labels import LabelledCorpus
from rulenerc.studio.session import Bench
from rulenerc.workbench.project import CORPUS, GRAMMAR, start_project


@pytest.fixture
def project(tmp_path):
    """What `rulenerc init en` writes."""
    start_project("en", tmp_path)
    return tmp_path.resolve()


@pytest.fixture
def open_bench(project):
    def opened(corpus=CORPUS, output=None, grammar=GRAMMAR, **reading):
        labelled = LabelledCorpus(str(project / corpus), Reading(**reading), output and os.fspath(project / output))
        return Bench(project / grammar, labelled, [project / grammar])

    return opened
