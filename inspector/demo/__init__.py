"""An invented home to try the app on."""
