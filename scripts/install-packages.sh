#!/usr/bin/env bash
# Installs the missing packages of the named groups: build, test, servers, lint, deb, fuzz, bench.
set -euo pipefail

packages_for() {
  case "$1" in
    build) echo g++ make cmake pkg-config libboost-dev libcli11-dev libfmt-dev libhiredis-dev \
      liblua5.1-0-dev libmd-dev libpugixml-dev librapidcheck-dev liburiparser-dev libxxhash-dev nlohmann-json3-dev ;;
    test) echo catch2 chromium chromium-driver python3-selenium python3-redis python3-jsonschema fonts-dejavu-core \
      libmariadb-dev libzookeeper-mt-dev libcpp-httplib-dev libssl-dev mariadb-server-core zookeeper etcd-server parallel ;;
    servers) command -v redis-server >/dev/null || echo redis-server ;;
    lint) echo git clang-format clang-tidy shellcheck lua-check flake8 mypy eslint node-typescript ;;
    deb) echo dpkg-dev file git ;;
    fuzz) echo clang libclang-rt-dev ;;
    bench) echo python3 python3-simpy3 spin time ;;
    *) echo "unknown group: $1" >&2 && return 2 ;;
  esac
}

wanted=()
for group in "$@"; do
  names=$(packages_for "$group")
  read -r -a listed <<<"$names"
  wanted+=("${listed[@]}")
done

((${#wanted[@]} > 0)) || exit 0

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
  echo "This system has no apt, so nothing is installed for you. In Debian's names, locklab needs:"
  echo "  ${wanted[*]}"
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

as_root=()
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "Packages are missing, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
    exit 2
  fi
  as_root=(sudo)
fi

echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"

# These packages start a service, and set it to start at boot. locklab starts servers of its own and needs neither.
for pair in redis-server:redis-server etcd-server:etcd; do
  [[ " ${missing[*]} " == *" ${pair%:*} "* ]] || continue
  service=${pair#*:}
  echo "Stopping and disabling the $service service that the package set up."
  if [[ -d /run/systemd/system ]]; then
    "${as_root[@]}" systemctl disable --now "$service"
  else
    "${as_root[@]}" service "$service" stop
    "${as_root[@]}" update-rc.d "$service" disable
  fi
done
