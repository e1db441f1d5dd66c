import sys
from importlib import metadata

import pytest

from rulenerc.diagnostics import RulenercError
from rulenerc.extras import install_hint, require

REQUIRES = [
    "numpy>=2.0",
    "flask>=3.1; extra == 'studio'",
    'lightgbm>=4.3; extra == "learn"',
    "rulenerc[learn]; extra == 'teacher'",
    "torch>=2.4; extra == 'teacher'",
]


@pytest.fixture
def environment(tmp_path, monkeypatch):
    """An empty environment that seems to be the running one. No installer is on the PATH."""
    folder = tmp_path / "venvs" / "rulenerc-2"
    folder.mkdir(parents=True)
    monkeypatch.setattr(sys, "prefix", str(folder))
    monkeypatch.setattr(sys, "executable", "/env/python")
    monkeypatch.setattr(metadata, "requires", lambda name: REQUIRES)
    monkeypatch.setattr("shutil.which", lambda name: None)
    return folder


@pytest.mark.parametrize(
    ("marker", "installer"),
    [
        ("pyvenv.cfg", "/env/python -m pip install"),
        ("pipx_metadata.json", "pipx inject rulenerc-2"),
        ("uv-receipt.toml", "uv pip install --python /env/python"),
    ],
)
def test_the_hint_is_for_the_installer_of_the_running_environment(environment, marker, installer):
    (environment / marker).touch()
    assert install_hint("studio") == f'run: {installer} "flask>=3.1"'


def test_an_environment_without_pip_uses_uv(environment, monkeypatch):
    monkeypatch.setitem(sys.modules, "pip", None)
    monkeypatch.setattr("shutil.which", lambda name: name)
    assert install_hint("studio") == 'run: uv pip install --python /env/python "flask>=3.1"'


def test_an_included_extra_is_replaced_by_its_libraries(environment):
    assert install_hint("teacher") == 'run: /env/python -m pip install "lightgbm>=4.3" "torch>=2.4"'


def test_without_metadata_no_command_is_guessed(monkeypatch):
    monkeypatch.setattr("rulenerc.extras._PACKAGE", "not-installed")
    assert install_hint("studio") == "install the libraries that pyproject.toml lists for the extra 'studio'"


def test_a_missing_library_gets_its_requirement_from_our_metadata(monkeypatch):
    monkeypatch.setitem(sys.modules, "flask", None)
    with pytest.raises(RulenercError, match=r"'flask', which is not installed\n +run: .* \"flask>=3.1\"$"):
        require("flask", "studio")


def test_a_missing_system_library_is_explained(tmp_path, monkeypatch):
    (tmp_path / "boosting_library.py").write_text("raise OSError('dlopen failed\\n  not loaded: @rpath/libomp.dylib')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(RulenercError, match=r"cannot be loaded: dlopen failed\n.*brew install libomp"):
        require("boosting_library", "learn")
