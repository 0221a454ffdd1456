# shellcheck shell=bash
# What the other scripts share. They source it; it does nothing by itself.

root=$(cd -P "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
if [[ $(uname) == Darwin ]]; then cache=$HOME/Library/Caches; else cache=$HOME/.cache; fi
cache=${XDG_CACHE_HOME:-$cache}/dotzero
python=${PYTHON:-python3}

say() { printf '%s\n' "$*" >&2; }
fail() { say "error: $*"; exit 1; }
has() { command -v "$1" >/dev/null 2>&1; }

# Cargo reads .cargo/config.toml from the folder that it runs in.
in_root() { (cd "$root" && "$@"); }

# python_environment NAME PACKAGE...: makes $cache/NAME, unless it is there with just these packages.
# The mark of success is written last, so an interrupted install is simply run again.
python_environment() {
    local folder=$cache/$1
    shift
    if [[ $(cat "$folder/installed" 2>/dev/null) == "$*" ]] && "$folder/bin/python" -c '' 2>/dev/null; then
        return
    fi
    has "$python" || fail "Python 3.10 or newer is missing; install it, or name it in PYTHON"
    say "Installing $* into $folder"
    "$folder/bin/python" -m pip --version >/dev/null 2>&1 || "$python" -m venv --clear "$folder" >&2 ||
        fail "Python cannot make an environment; on Debian and Ubuntu install python3-venv"
    # pip takes a half-written package for a whole one.
    local again=
    [[ ! -e $folder/installing ]] || again=--force-reinstall
    touch "$folder/installing"
    "$folder/bin/python" -m pip install --quiet --disable-pip-version-check $again "$@" >&2 ||
        fail "pip could not install $*; mend the cause above and run this again"
    printf '%s' "$*" >"$folder/installed"
    rm "$folder/installing"
}

# system_program PROGRAM DEBIAN_PACKAGE BREW_PACKAGE: installs it where that needs no password.
system_program() {
    has "$1" && return
    say "Installing $1"
    if has apt-get; then
        local as_root=(env DEBIAN_FRONTEND=noninteractive)
        [[ $(id -u) == 0 ]] || as_root=(sudo -n "${as_root[@]}")
        "${as_root[@]}" apt-get update -qq >&2 && "${as_root[@]}" apt-get install -qq -y --no-install-recommends "$2" >/dev/null
    elif has brew; then
        brew install "$3" >&2
    fi
    has "$1"
}
