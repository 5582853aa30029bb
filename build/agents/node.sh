#!/bin/sh
# pi needs Node.js 22.19 or later. Where the machine's is older, this fetches a pinned one for the tests alone.
set -eu
version=24.11.1
prefix="$(cd "$(dirname "$0")/.." && pwd)/tools/node"

new_enough() {
	"$1" -e 'const [major, minor] = process.versions.node.split(".").map(Number); process.exit(major * 100 + minor >= 2219 ? 0 : 1)' 2>/dev/null
}
if new_enough "$prefix/bin/node" || new_enough node; then exit 0; fi

for installer in micromamba mamba conda; do
	if command -v $installer >/dev/null 2>&1; then
		echo "Installing Node.js $version for the agents under test"
		exec $installer create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "nodejs=$version"
	fi
done
echo "The agents under test need Node.js 22.19 or later. Install it from https://nodejs.org, then try again." >&2
exit 1
