#!/usr/bin/env bats
# A whole build for aarch64 with Debian's libraries and MPICH, under qemu-user.
load ../e2e/helpers

ROOT=$DEPS/aarch64
CROSS=$BUILD/aarch64

setup_file() {
    command -v aarch64-linux-gnu-gcc >/dev/null || skip "there is no cross-compiler"
    command -v qemu-aarch64 >/dev/null || skip "qemu-user is not installed"
    command -v apt-get >/dev/null || skip "it takes its libraries from Debian"
    (cd "$TOP" && tests/get-deps "$DEPS" aarch64)
    mkdir -p "$CROSS"
    local libraries=$ROOT/usr/lib/aarch64-linux-gnu
    printf '#!/bin/sh\nexec aarch64-linux-gnu-gcc -isystem %s -isystem %s -L%s -Wl,-rpath-link,%s:%s "$@"\n' "$ROOT/usr/include" "$ROOT/usr/include/aarch64-linux-gnu" \
        "$libraries" "$libraries" "$ROOT/lib/aarch64-linux-gnu" >"$CROSS/cc"
    printf '#!/bin/sh\nexec %s -isystem %s "$@" -lmpich\n' "$CROSS/cc" "$ROOT/usr/include/aarch64-linux-gnu/mpich" >"$CROSS/mpicc"
    chmod +x "$CROSS"/{,mpi}cc
    # shellcheck disable=SC2046
    MAKEFLAGS='' make -s -C "$TOP" -j"$(nproc)" BUILD="$CROSS" CC="$CROSS/cc" MPICC="$CROSS/mpicc" UCX_HOME="$ROOT/usr" CUDA_HOME= PKG_CONFIG=false WERROR=-Werror CFLAGS=-O1 \
        "$CROSS"/bin/fabricbench{,-mpi} $(cd "$TOP/tests/unit" && printf '%s\n' *.c | sed "s,^,$CROSS/tests/,; s,\.c\$,,")
}

# Three run thousands of seeded trials, which take minutes under emulation. They run natively only.
@test "the unit tests pass, but for the three long seeded ones" {
    cd "$TOP"
    readelf -h "$CROSS/tests/test_payload" | grep -q AArch64
    printf '%s\n' "$CROSS"/tests/test_* | grep -vE '_(compare|evidence|fabric)$' | xargs -n 1 -P "$(nproc)" qemu-aarch64 -L "$ROOT"
}

@test "two ranks measure, validate and prove, through the MPI and through UCP" {
    # Not over tcp, where MPICH 4.0 now and then hangs in MPI_Finalize.
    for api in mpi ucp; do
        HYDRA_IFACE=lo timeout 120 "$DEPS/mpich/bin/mpirun" -n 2 qemu-aarch64 -L "$ROOT" -0 fb_latency "$CROSS/bin/fabricbench-mpi" --api $api --transport shm --sizes 8,64K "${QUICK[@]}" --output $api
        all_valid $api 1
        holds $api '(runs[0].stack.mpi_path | test("aarch64")) and (points | all(.transport - ["sysv", "posix", "cma"] == []))'
    done
}
