#!/bin/sh
# Lays out in the folder $1 what runs without a checkout, for the GOOS and GOARCH of the environment.
# dist.sh and install.sh use it.
set -eu
cd "$(dirname "$0")/../.."
home=$1

mkdir -p "$home/bin" "$home/loadtest/scripts"
# Apart, each service would hold the same libraries again. The reference stays alone, as lab copy hands it out.
go build -tags archive -ldflags "-s -w -X headroom/loadtest/internal/version.described=${VERSION:-}" -o "$home/bin/" ./loadtest/cmd/lab
for name in order auth tools payment dependency crm; do
	ln -sf lab "$home/bin/$name"
done
go build -ldflags '-s -w' -o "$home/bin/" ./services/order/cmd/order-reference
cp deploy/archive/* "$home/"
cp loadtest/scripts/install.sh loadtest/scripts/install-tools.sh "$home/loadtest/scripts/"
