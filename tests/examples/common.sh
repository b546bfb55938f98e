# Sourced by the tests of the example programs. $1 is the program; the test runs in a scratch folder.
set -Eeuo pipefail
program=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "failed at line $LINENO: $BASH_COMMAND"; tail -n 30 out err 2>/dev/null' ERR
cd "$scratch"

run() { "$program" "$@" >out 2>err; }

# refuses TEXT ARGUMENT...: the program exits with status 1, and one line of error that holds TEXT.
refuses() {
  local status=0
  run "${@:2}" || status=$?
  [[ $status == 1 && $(wc -l <err) == 1 ]] && grep -qF -- "$1" err
}
