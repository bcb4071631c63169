#!/bin/sh
# Installs a requirements file of the Python shop, which lab drill is tested on, into .tools/python-shop.
set -eu
cd "$(dirname "$0")/../.."
requirements=loadtest/e2e/drill/testdata/python/${1:?usage: $0 REQUIREMENTS}
venv=.tools/python-shop

if ! "$venv/bin/python" -m pip --version >/dev/null 2>&1; then
	PATH=$PWD/.tools/python/bin:$PATH
	if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' || ! python3 -m venv --clear "$venv"; then
		echo 'The test of lab drill needs Python 3.11 or newer on PATH, with its venv module. "make test" can install it with micromamba.' >&2
		exit 1
	fi
fi
"$venv/bin/python" -m pip install --quiet --disable-pip-version-check --requirement "$requirements"
