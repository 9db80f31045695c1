#!/usr/bin/env bats
# Every command counts the same runs of a folder. Each run has a window of its own, by which it is known in any output.
# shellcheck disable=SC2154
load helpers

FATES=(sound launched copied crashed cut corrupt failed_later unvalidated retested)

# records WINDOW [VALIDATED] [STATUS]
records() {
    printf '{"type":"run","format":1,"run":"r%s","time":"2026-05-01T02:00:00Z","benchmark":"bw","ranks":2,"hosts":["n1"],"params":{"window":%s}}\n' "$1" "$1"
    printf '{"type":"point","run":"r%s","size":%s,"metric":"bandwidth","unit":"MB/s","mean":100,"validated":%s}\n' "$1" 8 true "$1" 16 "${2:-true}"
    [[ ${3:-} == none ]] || printf '{"type":"end","run":"r%s","status":"%s"}\n' "$1" "${3:-ok}"
}
# launched WINDOW CELL OUTCOME [AXES]
launched() {
    records "$1"
    printf '{"type":"launch","run":"r%s","cell":"%s","axes":{%s},"time":"2026-05-01T02:00:00Z","outcome":"%s","status":"%s"}\n' "$1" "$2" "${4:-}" "$3" "$3"
}

# meet FATE WINDOW: writes the run into out/, and prints the window that should count, if any.
meet() {
    case $1 in
    sound) records "$2" >>out/by-hand.jsonl && echo "$2" ;;
    launched) launched "$2" "$2" ok >"out/$2.jsonl" && echo "$2" ;;
    copied) records "$2" true none >"out/$2-early.jsonl" && records "$2" >"out/$2.jsonl" && echo "$2" ;;
    crashed) records "$2" true crash >>out/by-hand.jsonl ;;
    cut) records "$2" true none >"out/$2.jsonl" ;;
    corrupt) records "$2" false corrupt >>out/by-hand.jsonl ;;
    failed_later) launched "$2" "$2" error >"out/$2.jsonl" ;;
    unvalidated) records "$2" false >>out/by-hand.jsonl ;;
    retested)
        launched "$2" "$2" ok >"out/$2.jsonl"
        launched $(($2 + 50)) "$2" ok '"retest":"1-1"' >"out/retest-1/$2.jsonl" && echo $(($2 + 50))
        ;;
    esac
}

windows() { grep -aoP 'window=\K\d+' | sort -nu | xargs; }
agrees() { [[ $2 == "$expected" ]] || { echo "seed $seed: $1 counts '$2', not '$expected'" && return 1; }; }

@test "export, summary, compare, history, plot, report and accept count the same runs" {
    for seed in 1 2 3 4; do
        rm -rf out kept && mkdir -p out/retest-1
        echo '{"type":"retest","id":"1-1","number":1,"time":"2026-05-02T00:00:00Z"}' >out/retest-1.json
        state=$seed
        # Two that count give every command names to tell apart.
        { meet sound 10 && meet launched 11; } >expected
        for window in {12..21}; do
            state=$(((state * 1103515245 + 12345) % 2147483648))
            meet "${FATES[state / 65536 % ${#FATES[@]}]}" "$window" >>expected
        done
        expected=$(sort -n expected | xargs)
        echo "rules: [$(printf '{benchmark: bw, where: {window: %s}, limit: bandwidth >= 1 MB/s},' {10..21} {60..71})]" >rules.yaml

        agrees export "$("$FB" export out | grep ,ok, | windows)"
        agrees summary "$("$FB" export out --format summary | windows)"
        agrees metrics "$("$FB" export out --format prometheus | grep ^fabricbench_bandwidth | tr -d '"' | windows)"
        agrees compare "$("$FB" compare out out/. --format json | jq -r '.rows[].series' | windows)"
        "$FB" history out -o history.svg --keep kept >/dev/null
        agrees history "$(windows <kept/plot.gp)"
        "$FB" plot out -o plot.svg --keep kept
        agrees plot "$(windows <kept/plot.gp)"
        PATH=/nowhere "$FB" report out -o report.html
        agrees report "$(sed -n '/<h2>Tables/,/<h2>Provenance/p' report.html | windows)"
        agrees accept "$("$FB" accept --rules rules.yaml out --format json | jq -r '.checks[] | select(.passed).name' | windows)"
    done
}
