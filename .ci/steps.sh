# What .ci/run and .ci/release share: their settings, and steps that are timed. They source it.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# A test that would be skipped, as for a missing tool, fails.
export NO_SKIPS=1
# Nothing here is rebuilt or debugged.
export CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false

times=$(mktemp)

# Usage: step NAME COMMAND...
step() (
  echo "== $1"
  start=$SECONDS status=
  TIMEFORMAT="%0R %0U %0S $1"
  # `time` would print nothing if a failure ended the shell. The command keeps the usual stderr.
  { time "${@:2}" 2>&3 3>&- || status=$?; } 3>&2 2>>"$times"
  echo "== $1: ${status:+FAILED after }$((SECONDS - start)) s"
  exit "${status:-0}"
)

# Usage: background NAME COMMAND...
# Starts a step that gets only the processor time which the others leave. `wait "$!"` gives its status.
background() {
  # A process group of its own, so that all of it can be ended.
  set -m
  step "$1 (in the background)" nice -n 19 "${@:2}" </dev/null &
  set +m
}

# Usage: install_missing FILE:PACKAGE...
# Installs each Debian package whose program or file is absent.
install_missing() {
  local pair missing=() sudo=sudo
  for pair in "$@"; do
    command -v "${pair%:*}" >/dev/null || [ -e "${pair%:*}" ] || missing+=("${pair#*:}")
  done
  python3 -c 'import ensurepip' || missing+=(python3-venv)
  ((${#missing[@]})) || return 0
  [ "$(id -u)" != 0 ] || sudo=
  $sudo apt-get update -qq && $sudo apt-get install -qq -y "${missing[@]}"
}

finish() {
  for job in $(jobs -pr); do kill -- "-$job" || true; done
  local row='%6s %6s %6s  %s\n' wall user system name all_user=0 all_system=0
  printf "\n$row" wall user system "(seconds)"
  while read -r wall user system name; do
    printf "$row" "$wall" "$user" "$system" "$name"
    all_user=$((all_user + user)) all_system=$((all_system + system))
  done <"$times"
  printf "$row" "$SECONDS" "$all_user" "$all_system" total
  rm "$times"
}
trap finish EXIT
