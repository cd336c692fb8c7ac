# PyInstaller's recipe for the bundle. build.py runs it in an environment that has the wheel installed.
# Only the Linux branch has been run.
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

NAME, DISTRIBUTION = "codex-inspector", "codex-memory-inspector"


def rendered_icon(suffix):
    """macOS and Windows want the icon in a bitmap format of their own."""
    from PySide6.QtCore import QSize
    from PySide6.QtGui import QImageReader

    from inspector.bundled import resource

    reader = QImageReader(str(resource("icons", "app.svg")))
    reader.setScaledSize(QSize(256, 256))
    path = str(Path(workpath, f"app.{suffix}"))
    if not reader.read().save(path):
        raise SystemExit(f"The icon cannot be written to {path}.")
    return path


icon = {"darwin": "icns", "win32": "ico"}.get(sys.platform)
icon = icon and rendered_icon(icon)

analysis = Analysis(
    [str(Path(SPECPATH, "entry.py"))],
    # Commands, rules, pages and plugins are found at run time, and Whoosh loads its codecs by name.
    hiddenimports=[*collect_submodules("inspector"), *collect_submodules("whoosh.codec")],
    # The metadata holds the plugins' entry points.
    datas=[*collect_data_files("inspector"), *copy_metadata(DISTRIBUTION)],
    excludes=["tkinter", "setuptools", "pip", "PySide6.QtNetwork"],
)
program = EXE(PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name=NAME, icon=icon, upx=False)
folder = COLLECT(program, analysis.binaries, analysis.datas, name=NAME, upx=False)
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Codex Memory Inspector.app",
        icon=icon,
        bundle_identifier=DISTRIBUTION,
        version=version(DISTRIBUTION),
        info_plist={"NSHighResolutionCapable": True, "LSBackgroundOnly": False},
    )
