#!/bin/sh
# Answers the plugin commands of Claude Code from files in the scratch home.
case "$*" in
--version) /bin/cat "$HOME/version" ;;
"plugin list --json") /bin/cat "$HOME/plugins" ;;
"plugin marketplace list --json") echo '[]' ;;
*) [ -z "$REFUSAL" ] || { echo "$REFUSAL" >&2; exit 1; } ;;
esac
