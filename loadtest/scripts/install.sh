#!/bin/sh
# Installs Headroom from a clone or an archive into $PREFIX/lib/headroom, and links $PREFIX/bin/lab to it.
# Run it as `make install PREFIX=DIR`.
set -eu
cd "$(dirname "$0")/../.."

prefix=${PREFIX:-$HOME/.local}
case $prefix in
\~/*) prefix=$HOME/${prefix#??} ;; # zsh and dash pass PREFIX=~/x on as it is
esac
mkdir -p "$prefix/bin" "$prefix/lib/headroom"
prefix=$(cd "$prefix" && pwd)
home=$prefix/lib/headroom link=$prefix/bin/lab target=../lib/headroom/bin/lab
if [ -e "$link" ] && [ "$(readlink "$link")" != "$target" ]; then
	echo "install: $link is another program. Move it away, or give another PREFIX." >&2
	exit 2
fi

# An installed lab stays whole until the new one is.
new=$(mktemp -d "$home/new.XXXXXX")
trap 'rm -rf "$new"' EXIT
if [ -f go.work ]; then
	sh loadtest/scripts/pack.sh "$new"
else
	cp -RP bin loadtest Makefile README.md "$new/"
fi
rm -rf "${home:?}/bin" "$home/loadtest"
mv "$new"/* "$home/"
ln -sf "$target" "$link"

# These go beside the installed lab, since those of a clone would go with the clone.
sh "$home/loadtest/scripts/install-tools.sh" || echo 'The labs need those programs. The drill and lab copy do not.' >&2
echo "Installed $link. To remove it, delete that and $home."
case :$PATH: in
*:"$prefix/bin":*) ;;
*) echo "Add $prefix/bin to your PATH." ;;
esac
