#!/bin/sh
# Installs what `make run` (setup.sh run) or `make test` (setup.sh test) needs. Does nothing when nothing is missing.
set -eu
cd "$(dirname "$0")/.."

linter_version=v2.15.0
linter_dir="${XDG_CACHE_HOME:-$HOME/.cache}/downbeat-build/golangci-lint-$linter_version"

has() { command -v "$1" >/dev/null 2>&1; }
fail() { printf '%s\n' "$@" >&2; exit 1; }

debian_packages() {
	packages="git gcc pkg-config libgtk-3-dev libwebkit2gtk-4.1-dev"
	if [ "$goal" = test ]; then
		packages="$packages webkit2gtk-driver xvfb xdotool openbox imagemagick dbus gnome-keyring zsh fish gh"
		has chromium || has chromium-browser || has google-chrome || packages="$packages chromium"
	fi
	missing=
	for package in $packages; do
		[ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing="$missing $package"
	done
	[ -n "$missing" ] || return 0

	echo "Installing system packages:$missing"
	as_root=
	if [ "$(id -u)" != 0 ]; then
		has sudo || fail "As root, run:" "  apt-get install$missing"
		as_root=sudo
	fi
	$as_root apt-get update -qq
	# shellcheck disable=SC2086 # one argument per package
	$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
}

other_linux_packages() {
	ready=yes
	has gcc && has git && pkg-config --exists gtk+-3.0 webkit2gtk-4.1 2>/dev/null || ready=no
	if [ "$goal" = test ]; then
		for program in WebKitWebDriver Xvfb xdotool openbox dbus-daemon gnome-keyring-daemon zsh fish gh; do has $program || ready=no; done
		has chromium || has chromium-browser || has google-chrome || ready=no
	fi
	[ $ready = no ] || return 0

	if has dnf; then
		install="sudo dnf install git gcc pkgconf gtk3-devel webkit2gtk4.1-devel"
		extra="ImageMagick webkitgtk6.0 xorg-x11-server-Xvfb dbus-daemon"
	elif has pacman; then
		install="sudo pacman -S --needed git gcc pkgconf gtk3 webkit2gtk-4.1"
		extra="imagemagick webkitgtk-6.0 xorg-server-xvfb dbus"
	else
		install="(with your package manager) git, gcc, pkg-config, and the GTK 3 and WebKitGTK 4.1 headers"
		extra="WebKitWebDriver Xvfb dbus"
	fi
	[ "$goal" = run ] || install="$install $extra chromium xdotool openbox gnome-keyring zsh fish"
	fail "Some system packages are missing. Install them, then try again:" "  $install"
}

system_packages() {
	if [ "$(uname)" = Darwin ]; then
		xcode-select -p >/dev/null 2>&1 || fail "The command line tools are missing. Install them, then try again:" "  xcode-select --install"
	elif has apt-get; then
		debian_packages
	else
		other_linux_packages
	fi
}

# The copy of the lock file records what was installed; times would not survive a checkout.
npm_packages() {
	cmp -s "$1/package-lock.json" "$1/node_modules/.installed" && return 0
	echo "Installing npm packages in $1"
	(cd "$1" && npm ci --no-audit --no-fund --loglevel=error)
	cp "$1/package-lock.json" "$1/node_modules/.installed"
}

linter() {
	[ -x "$linter_dir/golangci-lint" ] && return 0
	echo "Installing golangci-lint $linter_version"
	GOBIN="$linter_dir" go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$linter_version"
}

goal=${1:-}
also=
case $goal in
linter-path) echo "$linter_dir/golangci-lint" && exit ;;
run | test) ;;
bench) goal=test && also=build/bench/peer ;;
*) fail "usage: $0 run|test|bench|linter-path" ;;
esac

has go || fail "Go is missing. Install it from https://go.dev/dl, then try again."
has npm || fail "Node.js 20.19 or later is missing. Install it from https://nodejs.org, then try again."
system_packages
npm_packages frontend
if [ "$goal" = test ]; then
	npm_packages build/agents
	build/agents/node.sh
	linter
fi
[ -z "$also" ] || npm_packages "$also"
