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

release_folder() {
    in_root cargo metadata --no-deps --format-version 1 | sed 's/.*"target_directory":"\([^"]*\)".*/\1\/release/'
}

require_rust() {
    has cargo || fail "Rust is missing; install it with rustup, and open a new terminal"
    has "${CC:-cc}" || fail "a C compiler is missing; install gcc on Linux, or run xcode-select --install on macOS"
}

has_card() { [[ -n ${CUDA_VISIBLE_DEVICES-all} && $(nvidia-smi -L 2>/dev/null) == GPU* ]]; }

# Succeeds if the build is to have libtorch: where there is a card, or where the user has set one up.
set_up_libtorch_if_wanted() {
    local option=''
    if [[ ! -e $root/.libtorch/lib/libtorch_cuda.so ]] && has_card; then
        say "There is an NVIDIA GPU, which needs libtorch. To do without both, set CUDA_VISIBLE_DEVICES to nothing."
        option=--cuda
    elif [[ ! -e $root/.libtorch && -z ${LIBTORCH:-} ]]; then
        return 1
    fi

    # pip takes Ctrl-C for a failure, after which this would go on.
    trap 'exit 130' INT
    "$root/scripts/setup" $option </dev/null && return
    say "So dotzero is built without libtorch, and uses only the CPU."
    return 1
}

# has_environment NAME PACKAGE...: whether $cache/NAME is finished, with just these packages, and still runs.
has_environment() {
    [[ $(cat "$cache/$1/installed" 2>/dev/null) == "${*:2}" ]] && "$cache/$1/bin/python" -c '' 2>/dev/null
}

require_python() {
    has "$python" || fail "$python is missing; install Python 3.10 or newer, or name it in PYTHON"
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 10))' ||
        fail "$python is not Python 3.10 or newer; name another in PYTHON"
}

# python_environment NAME PACKAGE...: makes $cache/NAME, unless it is there with just these packages.
# The mark of success is written last, so an interrupted install is simply run again.
python_environment() {
    has_environment "$@" && return
    require_python

    local folder=$cache/$1
    shift
    say "Installing $* into $folder"

    # What is there may be another Python's, or hold a half-written package that pip takes for a whole one.
    rm -f "$folder/installed"
    "$python" -m venv --clear "$folder" >&2 ||
        fail "Python cannot make an environment; on Debian and Ubuntu install python3-venv"

    "$folder/bin/python" -m pip install --quiet --disable-pip-version-check "$@" >&2 ||
        fail "pip could not install $* for $("$python" --version); mend the cause above, or name another Python in PYTHON"
    printf '%s' "$*" >"$folder/installed"
}

# node_packages NAME PACKAGE...: the same for npm's packages. Their programs are in $cache/NAME/node_modules/.bin.
node_packages() {
    local folder=$cache/$1
    shift
    [[ $(cat "$folder/installed" 2>/dev/null) != "$*" ]] || return 0
    system_program npm npm node || fail "npm could not be installed"

    say "Installing $* into $folder"
    rm -rf "$folder"
    npm install --silent --no-audit --no-fund --prefix "$folder" "$@" >&2 || fail "npm could not install $*"
    printf '%s' "$*" >"$folder/installed"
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

# use_rust_for TARGET VERSION: adds the target by rustup, or else puts that version of conda-forge's Rust on the PATH.
use_rust_for() {
    [[ -d $(rustc --print target-libdir --target "$1") ]] && return
    if [[ ! -x $cache/$1/bin/cargo ]]; then
        rustup target add "$1" && return
        micromamba create -q -y -p "$cache/$1" -c conda-forge "rust=$2" "rust-std-$1=$2" ||
            fail "neither rustup nor micromamba could install Rust for $1"
    fi
    PATH=$cache/$1/bin:$PATH
}

# zstd is in C, which only clang compiles to WebAssembly. Apple's cannot, and Homebrew's is not on the PATH.
use_web_tools() {
    ! has brew || PATH=$(brew --prefix)/opt/llvm/bin:$PATH
    { system_program llvm-ar llvm llvm && system_program clang clang llvm; } ||
        fail "clang and llvm-ar are missing; install LLVM, and put it on the PATH"
    use_rust_for wasm32-unknown-unknown 1.96.0
}

# cargo_for_web COMMAND [ARGUMENT...]: on crates/web. Flags from the environment would replace those of .cargo/config.toml.
cargo_for_web() {
    local PATH=$PATH
    use_web_tools
    in_root env -u RUSTFLAGS -u CARGO_ENCODED_RUSTFLAGS -u CFLAGS CC_wasm32_unknown_unknown=clang AR_wasm32_unknown_unknown=llvm-ar \
        cargo "$1" --locked --profile web --target wasm32-unknown-unknown -p dotzero-web "${@:2}"
}
