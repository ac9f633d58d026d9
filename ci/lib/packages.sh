# shellcheck shell=bash
# install_packages PKG... makes sure that these Debian packages are installed. It does nothing when they are, needs
# privileges only for those that are missing, asks for a password only on a terminal, and writes only to stderr.

install_packages() {
    local package missing=() as_root=()
    if ! command -v dpkg-query >/dev/null; then
        echo "Not a Debian system: assuming that the equivalents of these packages are installed: $*" >&2
        return 0
    fi
    for package in "$@"; do
        # One line per architecture, and none for a package that dpkg has never seen.
        if [[ $(dpkg-query --show --showformat='${db:Status-Abbrev}\n' "$package" 2>/dev/null) != *[ih]i* ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]} > 0)) || return 0

    if ((EUID != 0)); then
        if ! sudo --non-interactive true 2>/dev/null && ! { [[ -t 0 ]] && command -v sudo >/dev/null && sudo --validate; }; then
            echo "Packages are missing. Install them and run this again:" >&2
            echo "    sudo apt-get install ${missing[*]}" >&2
            return 1
        fi
        as_root=(sudo --non-interactive)
    fi

    echo "Installing ${missing[*]}" >&2
    local apt_get=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get --quiet -o DPkg::Lock::Timeout=600)
    # An unreachable third-party source fails the update, yet need not matter: let the installation decide.
    "${apt_get[@]}" update >&2 || true
    "${apt_get[@]}" install --yes --no-install-recommends "${missing[@]}" >&2
}

# is_packaged PKG: false only if apt has lists of packages, and that one is not in them.
is_packaged() {
    ! apt-cache show make 2>/dev/null | grep -q '^Filename:' || apt-cache show "$1" >/dev/null 2>&1
}

# unpack_package PKG DIRECTORY: its files and nothing else, for a server that installing would start on this machine.
unpack_package() (
    mkdir -p "$2" && cd "$2" || exit
    # The system's lists may name a version that the mirror no longer has.
    local apt_get=(apt-get --quiet -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD")
    mkdir -p lists/partial
    "${apt_get[@]}" update >&2
    "${apt_get[@]}" download "$1" >&2 && dpkg-deb --extract "$1"_*.deb .
)
