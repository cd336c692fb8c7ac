"""Builds the wheel, and from that wheel a self-contained bundle for this system, into `dist/`.

Run `python3 packaging/build.py`, or add `--wheel-only`. It needs only Python. Only Linux has been tried.
"""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
BUILD, DIST = ROOT / "build" / "packaging", ROOT / "dist"
PYTHON = BUILD / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
NAME = "codex-inspector"


def python(*arguments: str | Path) -> None:
    environment = {**os.environ, "PYINSTALLER_CONFIG_DIR": str(BUILD / "pyinstaller")}
    subprocess.run([PYTHON, "-P", "-m", *arguments], cwd=BUILD, env=environment, check=True)


def install(*packages: str | Path) -> None:
    python("pip", "install", "--quiet", "--constraint", ROOT / "constraints.txt", *packages)


def build_wheel() -> Path:
    """The wheel is made from the source archive, which proves that archive complete too."""
    install("build")
    python("build", "--outdir", BUILD / "wheel", ROOT)
    for made in (BUILD / "wheel").iterdir():
        shutil.copy(made, DIST)
    return DIST / next((BUILD / "wheel").glob("*.whl")).name


def build_bundle(wheel: Path) -> Path:
    install(wheel, "pyinstaller")
    python("PyInstaller", "--log-level", "WARN", "--distpath", "bundle", "--workpath", "work", HERE / "bundle.spec")
    system = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
    archive = DIST / f"{NAME}-{wheel.name.split('-')[1]}-{system}-{platform.machine().lower()}"
    folder = BUILD / "bundle" / NAME
    if system == "macos":
        return Path(shutil.make_archive(str(archive), "gztar", folder.parent, "Codex Memory Inspector.app"))
    shutil.copy(ROOT / "LICENSE", folder)
    if system == "linux":
        shutil.copy(ROOT / "resources" / "icons" / "app.svg", folder / f"{NAME}.svg")
        shutil.copy(HERE / f"{NAME}.desktop", folder)
        shutil.copy(HERE / "install.sh", folder)
    return Path(shutil.make_archive(str(archive), "gztar" if system == "linux" else "zip", folder.parent, NAME))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wheel-only", action="store_true", help="do not build the bundle")
    options = parser.parse_args()
    shutil.rmtree(BUILD, ignore_errors=True)
    DIST.mkdir(exist_ok=True)
    venv.create(BUILD / "venv", with_pip=True, symlinks=os.name != "nt")
    print(wheel := build_wheel())
    if not options.wheel_only:
        print(build_bundle(wheel))


if __name__ == "__main__":
    main()
