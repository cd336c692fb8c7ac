#!/bin/sh
# Links this unpacked bundle into ~/.local: the command, the icon and the desktop entry. --remove takes them away.
set -eu

bundle=$(cd "$(dirname "$0")" && pwd)
share=${XDG_DATA_HOME:-$HOME/.local/share}
command=$HOME/.local/bin/codex-inspector
icon=$share/icons/hicolor/scalable/apps/codex-inspector.svg
entry=$share/applications/codex-inspector.desktop

if [ -e "$command" ] && [ ! -L "$command" ]; then
    echo "$command is another installation's. Remove that first." >&2
    exit 2
fi
if [ "${1:-}" = --remove ]; then
    rm -f "$command" "$icon" "$entry"
    exit
fi

mkdir -p "$(dirname "$command")" "$(dirname "$icon")" "$(dirname "$entry")"
ln -sf "$bundle/codex-inspector" "$command"
cp "$bundle/codex-inspector.svg" "$icon"
{ grep -v '^Exec=' "$bundle/codex-inspector.desktop"; printf 'Exec="%s"\n' "$command"; } > "$entry"
echo "Codex Memory Inspector is in your applications menu, and runs as $command. Keep $bundle where it is."
