# shellcheck shell=bash
# What the scripts that build mpitcheck have in common. Source it at the top of the source tree.

# shellcheck source=ci/lib/packages.sh
. ci/lib/packages.sh

# True if any MPI's C++ wrapper is on PATH.
have_mpi() {
    compgen -c mpicxx >/dev/null || command -v mpic++ >/dev/null
}

# toml++ is only headers, so any compiler can use those of conda-forge. They stay in the user's cache.
use_toml_from_conda() {
    local tool prefix=${XDG_CACHE_HOME:-$HOME/.cache}/mpitcheck/tomlplusplus
    if [[ ! -e $prefix/include/toml++/toml.h ]]; then
        tool=$(type -P micromamba mamba conda | head -n1)
        if [[ -z $tool ]]; then
            echo "This system has no package of toml++. Put micromamba or conda on PATH and run this again, or copy the" \
                "folder include/toml++ of a toml++ 3 release into $prefix/include." >&2
            return 1
        fi
        "$tool" create --yes --quiet --no-deps --prefix "$prefix" --override-channels --channel conda-forge tomlplusplus >&2
    fi
    export CPPFLAGS="${CPPFLAGS-} -isystem $prefix/include"
}

# install_build_packages [PACKAGE...]: what a build needs, and these. An active conda environment brings its own.
install_build_packages() {
    local packages=("$@")
    if [[ ! -e ${CONDA_PREFIX:-/nonexistent}/include/CLI/CLI.hpp ]]; then
        packages+=(autoconf automake libtool make g++ pkg-config libboost-test-dev libcli11-dev libdw-dev libfmt-dev
            libpugixml-dev nlohmann-json3-dev)
        # Ubuntu 22.04 has no package of it.
        if is_packaged libtomlplusplus-dev; then packages+=(libtomlplusplus-dev); else use_toml_from_conda || return; fi
        have_mpi || packages+=(libopenmpi-dev openmpi-bin libmpich-dev mpich)
    fi
    install_packages "${packages[@]}"
}

# What `make check-all` needs beyond `make check`.
install_test_packages() {
    install_packages chromium eztrace git hpcc jq libxml2-utils procps valgrind
}

use_ccache() {
    [[ -d /usr/lib/ccache ]] || return 0
    # Without the last, ccache stores nothing that was compiled with a precompiled header.
    export PATH=/usr/lib/ccache:$PATH CCACHE_NOHASHDIR=1 CCACHE_SLOPPINESS=pch_defines,time_macros
    # Automake has the compiler list each file's headers, so a miss needs no extra run of the preprocessor.
    export CCACHE_DEPEND=1
}

# Configures in place, with the arguments of the last time if there was one: packages may have come since.
# CONFIGURE_FLAGS holds further ones.
configure_in_place() {
    local arguments=
    [[ ! -x config.status ]] || arguments=$(./config.status --config)
    eval "./configure --quiet $arguments ${CONFIGURE_FLAGS-}"
}

# copy_source DIRECTORY: the source without build products, since a tree built in place cannot serve a second build.
copy_source() {
    mkdir -p "$1"
    if git rev-parse --is-inside-work-tree >/dev/null 2>&1; then
        git ls-files -z --cached --others --exclude-standard | tar --null --files-from=- --ignore-failed-read -c
    else
        tar -c --exclude={'*.o','*.lo','*.la',.libs,.deps,.dirstamp,./targets,./Makefile,./config.status,./mpitcheck} \
            --exclude={'./precompiled.hpp*',./plugins/msgq/reader,'./build','./check-logs','./mpitcheck-*'} .
    fi | tar -x -C "$1"
}

# update_copy DIRECTORY: the same by content, so that a copy that is kept compiles only what changed. Needs rsync.
update_copy() (
    fresh=$(mktemp -d)
    trap 'rm -rf "$fresh"' EXIT
    copy_source "$fresh/source" && rsync --recursive --links --perms --checksum "$fresh/source/" "$1"
)
