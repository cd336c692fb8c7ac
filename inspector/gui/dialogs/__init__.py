"""The dialogs of the window's own menus."""
