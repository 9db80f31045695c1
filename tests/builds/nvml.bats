#!/usr/bin/env bats
# NVML is opened at run time and needs no header to build, so its values are written out. This holds them against nvml.h.
load ../e2e/helpers

@test "the values and the layout that we give NVML are those of nvml.h" {
    header=$(find "$DEPS/cuda12" -name nvml.h -print -quit)
    [[ -n $header ]] || skip "$DEPS/cuda12 has no nvml.h; remove that folder to install it anew"
    cat >check.c <<'END'
#include "harness/stack/nvml.c"
#include <assert.h>
#include <nvml.h>
#include <stddef.h>
#include <string.h>

#define SAME(ours, theirs) assert((long)(ours) == (long)(theirs))
#define AT(ours, theirs) SAME(offsetof(field_value, ours), offsetof(nvmlFieldValue_t, theirs))

static void check_error(size_t i, const char *name, int field, int counter)
{
    assert(!strcmp(nvlink_errors[i].name, name));
    SAME(nvlink_errors[i].field, field);
    SAME(nvlink_errors[i].counter, counter);
}

int main(void)
{
    SAME(INSUFFICIENT_SIZE, NVML_ERROR_INSUFFICIENT_SIZE);
    SAME(GPU_IS_LOST, NVML_ERROR_GPU_IS_LOST);
    SAME(P2P_NVLINK, NVML_P2P_CAPS_INDEX_NVLINK);
    SAME(P2P_OK, NVML_P2P_STATUS_OK);
    SAME(P2P_UNKNOWN, NVML_P2P_STATUS_UNKNOWN);
    SAME(VALUE_UNSIGNED_INT, NVML_VALUE_TYPE_UNSIGNED_INT);
    SAME(LINK_ENABLED, NVML_FEATURE_ENABLED);
    SAME(FIELD_LINK_STATE, NVML_FI_DEV_NVLINK_GET_STATE);
    SAME(LINK_ASLEEP, NVML_NVLINK_STATE_SLEEP);
    SAME(ECC_CORRECTED, NVML_MEMORY_ERROR_TYPE_CORRECTED);
    SAME(ECC_UNCORRECTED, NVML_MEMORY_ERROR_TYPE_UNCORRECTED);
    SAME(ECC_VOLATILE, NVML_VOLATILE_ECC);
    assert(MOST_NVLINKS >= NVML_NVLINK_MAX_LINKS);
    SAME(sizeof(field_value), sizeof(nvmlFieldValue_t));
    AT(field, fieldId);
    AT(scope, scopeId);
    AT(type, valueType);
    AT(result, nvmlReturn);
    AT(value, value);
    SAME(FB_COUNT(nvlink_errors), 6);
    check_error(0, "nvlink_replay", NVML_FI_DEV_NVLINK_ERROR_DL_REPLAY, NVML_NVLINK_ERROR_DL_REPLAY);
    check_error(1, "nvlink_recovery", NVML_FI_DEV_NVLINK_ERROR_DL_RECOVERY, NVML_NVLINK_ERROR_DL_RECOVERY);
    check_error(2, "nvlink_crc", NVML_FI_DEV_NVLINK_ERROR_DL_CRC, NVML_NVLINK_ERROR_DL_CRC_FLIT);
    check_error(3, "nvlink_crc_data", -1, NVML_NVLINK_ERROR_DL_CRC_DATA);
    check_error(4, "nvlink_receive", NVML_FI_DEV_NVLINK_COUNT_RCV_ERRORS, -1);
    check_error(5, "nvlink_retrain", NVML_FI_DEV_NVLINK_COUNT_LINK_RECOVERY_EVENTS, -1);
}
END
    # Nothing of nvml.c is called, so the linker drops it with all that it needs.
    cc -D_GNU_SOURCE -I"$TOP" -I"$TOP/common" -isystem "${header%/*}" -ffunction-sections -Wl,--gc-sections check.c -o check
    ./check
    grep -oP '"\Knvml[A-Z]\w+' "$TOP/harness/stack/nvml.c" | sort -u >calls
    [ -s calls ]
    while read -r call; do grep -q "DECLDIR $call *(" "$header" || { echo "nvml.h has no $call"; return 1; }; done <calls
}
