from importers.conftest import agrees, command, tables  # noqa: F401
