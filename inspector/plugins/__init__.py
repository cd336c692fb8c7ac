"""The plugins that ship with the app. The core finds them only through entry points."""
