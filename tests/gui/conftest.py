from tests.gui.driver import open_window  # noqa: F401
