from importers.conftest import command  # noqa: F401
