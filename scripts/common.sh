# shellcheck shell=bash
# What the other scripts share. Source it.

# Everything that scripts/setup installs lies here, and is safe to delete.
tools=${LOCKSTEP_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/lockstep-tools}
conda_rust=$tools/rust
wasi_libc=$tools/wasi-libc/usr/lib/wasm32-wasi

# Without this, rustup's proxies may start a download in any cargo call.
export RUSTUP_AUTO_INSTALL=0

have() { command -v "$1" >/dev/null; }

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# Whether the Rust on PATH has the standard library for a target.
has_target() {
  compgen -G "$(rustc --print target-libdir --target "$1")/libstd-*.rlib" >/dev/null
}

has_conda_rust() {
  [[ -f $conda_rust/.installed && -f $wasi_libc/libc.a ]]
}
