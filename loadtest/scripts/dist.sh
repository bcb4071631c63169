#!/bin/sh
# Builds an archive in dist/ for each OS/ARCH argument. Run it as `make dist`.
set -eu
cd "$(dirname "$0")/../.."

[ $# -gt 0 ] || set -- none
for platform; do
	case $platform in
	linux/amd64 | linux/arm64 | darwin/amd64 | darwin/arm64) ;;
	*)
		echo "dist: $platform is not a platform; use linux or darwin with amd64 or arm64, as in linux/arm64" >&2
		exit 2
		;;
	esac
done

rm -rf dist
# The course is the same for every platform, so this machine's own lab writes it.
GOOS='' GOARCH='' go run ./loadtest/cmd/lab site dist/course >/dev/null
for platform; do
	os=${platform%/*} arch=${platform#*/}
	name=headroom-${VERSION:-dev}-$os-$arch
	echo "Building dist/$name.tar.gz"
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch GOFLAGS="$(go env GOFLAGS) -trimpath" sh loadtest/scripts/pack.sh "$PWD/dist/$name"
	cp -R dist/course "dist/$name/"
	# The variable keeps macOS's tar from adding ._ files.
	COPYFILE_DISABLE=1 tar -C dist -czf "dist/$name.tar.gz" "$name"
	rm -r "dist/$name"
	bytes=$(wc -c <"dist/$name.tar.gz")
	if [ "$((bytes))" -gt 35000000 ]; then
		echo "dist: $name.tar.gz has $((bytes)) bytes, and a room on bad wifi should need at most 35 MB" >&2
		exit 1
	fi
done

rm -r dist/course
cd dist
if command -v sha256sum >/dev/null; then
	sha256sum -- *.tar.gz
else
	shasum -a 256 -- *.tar.gz
fi >SHA256SUMS
cat SHA256SUMS
