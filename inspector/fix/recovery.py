"""What `Workspace` calls until it uses `Fixes.recover`."""

from inspector.context import Context
from inspector.fix.fixes import Fixes


def recover(context: Context) -> list[str]:
    return Fixes(context).recover()
