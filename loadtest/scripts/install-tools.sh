#!/bin/sh
# Installs PostgreSQL, k6 and nginx from conda-forge into .tools/, unless lab already
# finds a version that it can use. Run it as `make tools`.
# The argument `bench` adds wrk, and `spring` a JDK and Maven. `test` adds all those, Prometheus, promtool, postgres-exporter,
# Node, Python and a Kubernetes control plane, and installs Chromium and PgBouncer with the system's package manager.
# `pinning` adds the two JDKs that `lab spring pinning` compares.
set -eu
case $* in
'' | bench | spring | pinning | test) ;;
*)
	echo "usage: $0 [bench|spring|pinning|test]" >&2
	exit 2
	;;
esac
cd "$(dirname "$0")/../.."
tools=$PWD/.tools

find_client() {
	# A shell set up for micromamba or conda has a function of that name, which
	# scripts do not inherit, and the program's path in one of these variables.
	for candidate in micromamba mamba conda pixi "${MAMBA_EXE:-}" "${CONDA_EXE:-}"; do
		if [ -n "$candidate" ] && command -v "$candidate"; then
			return
		fi
	done
	return 1
}

# install_tool NAME VERSION [PACKAGE] leaves the package's programs in .tools/NAME/bin.
install_tool() {
	case ${client##*/} in
	pixi)
		rm -rf "$tools/pixi/$1"
		"$client" init --channel conda-forge "$tools/pixi/$1" &&
			"$client" add --manifest-path "$tools/pixi/$1/pixi.toml" "${3:-$1}==$2" &&
			ln -s "pixi/$1/.pixi/envs/default" "$tools/$1"
		;;
	*)
		"$client" create --yes --quiet --prefix "$tools/$1" --override-channels --channel conda-forge "${3:-$1}=$2"
		;;
	esac
}

provide() {
	if ! client=$(find_client); then
		return 0
	fi
	echo "Installing $1 $2 into .tools/ with ${client##*/}"
	mkdir -p "$tools"
	rm -rf "${tools:?}/$1"
	if ! install_tool "$@"; then
		rm -rf "${tools:?}/$1"
		echo "${client##*/} could not install $1 $2." >&2
	fi
}

bin/lab doctor postgresql >/dev/null || provide postgresql 18.6
bin/lab doctor k6 >/dev/null || provide k6 1.2.3
bin/lab doctor nginx | grep -q '^ok' || provide nginx 1.31.1

# For whatever is still missing, this prints the command that installs it here.
status=0
bin/lab doctor postgresql k6 nginx || status=$?
if [ $# -eq 0 ]; then
	exit "$status"
fi

provide_java() {
	bin/lab doctor jdk >/dev/null || provide openjdk 25
	bin/lab doctor maven >/dev/null || provide maven 3.9.16
	bin/lab doctor jdk maven || status=1
}
if [ "$1" = pinning ]; then
	bin/lab spring find-jdk 21 >/dev/null 2>&1 || provide openjdk21 21 openjdk
	bin/lab spring find-jdk 25 >/dev/null 2>&1 || provide openjdk 25
	exit "$status"
fi
if [ "$1" = spring ]; then
	provide_java
	exit "$status"
fi

have() {
	command -v "$1" >/dev/null || [ -x "$tools/$1/bin/$1" ]
}

# package_command NAME PAGE prints how to install a program on this system.
package_command() {
	for manager in 'brew install' 'sudo apt-get install -y' 'sudo dnf install -y' 'sudo pacman -S --needed' 'sudo apk add'; do
		program=${manager#sudo }
		if command -v "${program%% *}" >/dev/null; then
			echo "$manager $1"
			return
		fi
	done
	echo "get it from $2 and put it on PATH"
}

have wrk || provide wrk 4.2.0
if ! have wrk; then
	printf 'The benchmarks need wrk. To install it:\n  %s\n' "$(package_command wrk https://github.com/wg/wrk)" >&2
	status=1
fi
if [ "$1" = bench ]; then
	exit "$status"
fi

have prometheus || provide prometheus 2.34.0
if ! have prometheus; then
	printf 'The tests need Prometheus 2.28 or newer. To install it:\n  %s\n' "$(package_command prometheus https://prometheus.io/download/)" >&2
	status=1
fi

# conda-forge's Prometheus has no promtool. Debian's package is unpacked and not installed, which would
# start a server. Newer releases give promtool a package of its own.
unpack_promtool() (
	command -v apt-get >/dev/null || exit 1
	scratch=$(mktemp -d) || exit 1
	trap 'rm -rf "$scratch"' EXIT
	cd "$scratch" &&
		{ apt-get download -qq promtool 2>/dev/null || apt-get download -qq prometheus; } &&
		dpkg-deb --extract ./*.deb . &&
		mkdir -p "$tools/promtool/bin" &&
		cp usr/bin/promtool "$tools/promtool/bin/"
)
if ! have promtool && ! unpack_promtool; then
	printf 'The tests need promtool, which comes with Prometheus. To install it:\n  %s\n' "$(package_command prometheus https://prometheus.io/download/)" >&2
	status=1
fi

# conda-forge has no postgres-exporter, and Debian's lacks flags that docker-compose.yml uses. This is its version.
exporter=github.com/prometheus-community/postgres_exporter/cmd/postgres_exporter@v0.19.1
if ! have postgres_exporter; then
	echo "Building ${exporter##*/} into .tools/"
	if ! GOBIN=$tools/postgres_exporter/bin go install "$exporter"; then
		printf 'The tests need postgres-exporter. To install it:\n  %s\n' \
			"GOBIN=\"$tools/postgres_exporter/bin\" go install $exporter" >&2
		status=1
	fi
fi

# kubernetes_tool PROGRAM PACKAGE VERSION prefers the pinned version to one on PATH, as the test
# does, since kubectl and the servers must be of about the same age.
kubernetes_tool() {
	[ -x "$tools/$2/bin/$1" ] || provide "$2" "$3"
	if [ ! -x "$tools/$2/bin/$1" ] && ! command -v "$1" >/dev/null; then
		printf 'The test of deploy/kubernetes needs %s %s on PATH, or micromamba to install it.\n' "$1" "$3" >&2
		status=1
	fi
}

# Elsewhere that test is built only on request: see docs/tested.md.
if [ "$(uname -sm)" = 'Linux x86_64' ]; then
	kubernetes_tool etcd etcd 3.4.16
	kubernetes_tool kube-apiserver kubernetes-server 1.34.3
	kubernetes_tool kubectl kubernetes-client 1.34.3
fi

if ! { have chromium || have chromium-browser || have google-chrome || [ -d '/Applications/Google Chrome.app' ]; }; then
	sh loadtest/scripts/install-package.sh chromium || status=1
fi
if ! have pgbouncer && [ ! -x /usr/sbin/pgbouncer ]; then
	sh loadtest/scripts/install-package.sh pgbouncer || status=1
fi

provide_java

PATH=$tools/nodejs/bin:$PATH
have_node() {
	command -v npm >/dev/null && node -e 'process.exit(parseInt(process.versions.node) >= 20 ? 0 : 1)'
}
have_node || provide nodejs 22
node_shop=loadtest/e2e/drill/testdata/node
if ! have_node; then
	echo 'The test of lab drill needs Node 20 or newer and npm on PATH, or micromamba to install them.' >&2
	status=1
elif ! (cd "$node_shop" && { npm ls >/dev/null 2>&1 || npm ci --no-audit --no-fund; }); then
	echo "npm could not install the packages of $node_shop." >&2
	status=1
fi

has_python() {
	"$1" -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}
has_python python3 || has_python "$tools/python/bin/python3" || provide python 3.13
sh loadtest/scripts/python-shop.sh requirements.txt || status=1
exit "$status"
