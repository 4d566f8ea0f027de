#!/usr/bin/env bash
# Usage: scripts/guest_test.sh BUILD_DIR SYSROOT
#
# Boots an ARM64 kernel under QEMU, whose PMU works, and tests the counters on the real system call.
# BUILD_DIR is an ARM64 build, and SYSROOT is what `scripts/sysroot.sh aarch64` makes.
# shellcheck source=scripts/lib/bundle.sh
source "$(dirname "$0")/lib/bundle.sh"
show_help_if_asked "$@"
(($# == 2)) || fail 2 "give an ARM64 build and its sysroot: see --help"

program=$1/bin/bench_all
tests=$1/tests/counters_test
sysroot=$(realpath "$2")
kernels=("$sysroot"/boot/vmlinuz-*)
[[ -f $program && $(readelf -h "$program") == *AArch64* ]] || fail 2 "$program is no ARM64 program"
[[ -f $tests ]] || fail 2 "$1 has no tests: configure it with -DBUILD_TESTING=ON"
[[ -f ${kernels[-1]} ]] || fail 2 "$2 has no kernel: make it with scripts/sysroot.sh aarch64"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/root/{bin,dev,etc,proc,sys,tmp}
cp "$sysroot/bin/busybox" "$program" "$tests" "$work/root/bin"
copy_libraries "$sysroot" "$work/root/lib" "$program" "$tests"
install -m 755 "$root/scripts/guest/init" "$work/root/init"
chmod -R a+rX "$work/root"
(cd "$work/root" && find . | qemu-aarch64 bin/busybox cpio -o -H newc -R 0:0) >"$work/initrd" 2>/dev/null

# Without -icount the emulated PMU counts no instructions. With it, a cycle is an instruction.
timeout 300 qemu-system-aarch64 -M virt -cpu neoverse-n1 -m 512 -icount shift=0,sleep=off \
  -nic none -nographic -no-reboot -kernel "${kernels[-1]}" -initrd "$work/initrd" \
  -append 'console=ttyAMA0 loglevel=1 panic=-1' </dev/null >"$work/console" ||
  say "the guest did not power off"

python3 "$root/scripts/guest/check.py" "$work/console" || {
  cut -c -200 "$work/console" >&2
  fail 1 "the guest's output above is not as it should be"
}
