"""Where the frozen bundle starts."""

import multiprocessing
import os
import sys

if __name__ == "__main__":
    # The bundle's libraries are for this process alone: the user's codex and git must load the system's.
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = original
        os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # so that our own workers set the path up again
    multiprocessing.freeze_support()

    from inspector.cli import main

    main()
