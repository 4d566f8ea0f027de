# shellcheck shell=bash disable=SC2034
# Which of Debian's packages each job needs, and installing those that are missing.
# shellcheck source=common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

tool_packages=(g++ cmake ninja-build pkg-config)
library_packages=(libbenchmark-dev libcli11-dev libdw-dev libfmt-dev libhwloc-dev libpfm4-dev
  nlohmann-json3-dev)
report_packages=(python3-jinja2 python3-matplotlib python3-numpy)
test_library_packages=(libgmock-dev libgtest-dev)
test_packages=("${test_library_packages[@]}" python3-jsonschema python3-pytest)
cross_packages=("g++-${other_arch//_/-}-linux-gnu" qemu-user)

uses_apt() { command -v apt-get dpkg-query >/dev/null; }
