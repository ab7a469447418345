#!/usr/bin/env bash
# Installs what is missing, builds mdmini, and simulates the example protein into example/.
# Arguments go to mdmini, as in: scripts/run.sh -nsteps 50000
set -euo pipefail
source "$(dirname "$0")/setup.sh"

install_build_packages
build_target mdmini
mkdir -p "$root/example"
"$build/mdmini" -s "$root/inputs/villin/villin.tpr" -deffnm "$root/example/villin" -v "$@"
echo "The trajectory, energies, final structure and log are in $root/example."
