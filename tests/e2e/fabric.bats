#!/usr/bin/env bats
# The files that describe a fabric, and the rules about it. The sweeps are of a model: 3 leaves of 4 nodes, with 2 cables to each of 2 spines.
# shellcheck disable=SC2016
load helpers

FILES=(--topology f/ibnetdiscover.txt --routes f/dump_fts.txt)

# sweep HOW [FAULT]...
sweep() { "$GENERATE" fabric f "${SHAPE:-1,3,4,2,2,0}" "$@" >r.jsonl 2>/dev/null; }
rules() { printf '%s\n' 'simulated: true' "$@" >rules.yaml; }
verdict() { run "-$1" --separate-stderr "$FB" accept --rules rules.yaml r.jsonl --format json "${@:2}"; }
failed() { json ".checks | map(select(.passed | not) | .name + \": \" + .detail) | any(test(\"$1\"))"; }
suspects() { json ".suspect_switches + .suspect_nodes + .suspect_links + (.suspect_cables | map(.src + \" \" + .dst)) == $1"; }

# What `ibnetdiscover --ports` prints for the same fabric.
list_ports() {
    jq -Rrn 'foreach inputs as $line ({}; .port = null |
        (($line | capture("^(?<kind>Switch|Ca).*?\"[SH]-(?<guid>\\w+)\".*?# \"(?<name>[^\"]*)") | {head: .}) //
         . + ($line | capture("^\\[(?<port>\\d+)\\].*?\"(?<far>[SH])-(?<peer>\\w+)\"\\[(?<at>\\d+)\\].*?\"(?<name>[^\"]*)\"")) // .)) | select(.port) |
        "\(if .head.kind == "Ca" then "CA" else "SW" end) 0 \(.port) 0x\(.head.guid) 4x HDR - \(if .far == "H" then "CA" else "SW" end) 0 \(.at) 0x\(.peer) ( \u0027\(.head.name)\u0027 - \u0027\(.name)\u0027 )"' f/ibnetdiscover.txt
}

@test "a cable is named from every form of the dumps" {
    sweep cover 'leaf1[6]=0.5'
    rules
    list_ports >ports.txt
    sed -E "s/ 0*([0-9]+) : \(Channel Adapter (.*)\)/ \1 # Channel Adapter \2/" f/dump_fts.txt >opensm-lfts.dump
    sed -E 's/ : .*//' f/dump_fts.txt >lids.txt
    for file in f/ibnetdiscover.txt f/dump_fts.txt; do { printf '\xef\xbb\xbf'; sed 's/$/\r/' $file; } >$file.dos; done
    for files in 'f/ibnetdiscover.txt f/dump_fts.txt' 'ports.txt f/dump_fts.txt' 'f/ibnetdiscover.txt opensm-lfts.dump' \
        'f/ibnetdiscover.txt lids.txt' 'f/ibnetdiscover.txt.dos f/dump_fts.txt.dos'; do
        verdict 1 --topology "${files% *}" --routes "${files#* }"
        suspects '["leaf1[6] spine1[3]"]'
    done
}

@test "a file that is not of this fabric, or not whole, is refused with its cause" {
    sweep cover
    rules
    refused() { run -2 "$FB" accept r.jsonl "${@:2}" && has "$1"; }
    refused "give what dump_fts prints" --topology f/ibnetdiscover.txt --routes rules.yaml
    refused "ibnetdiscover" --topology f/topology.conf --routes f/dump_fts.txt
    refused "--topology" --routes f/dump_fts.txt
    sed 's/guid 0x0/guid 0x1/' f/dump_fts.txt >other
    refused "dump both from the same fabric" --topology f/ibnetdiscover.txt --routes other
    head -c 60 f/ibnetdiscover.txt >short
    refused "is the file whole" --topology short
    { cat f/ibnetdiscover.txt; sed 's/"\[1\]/"[40]/' f/ibnetdiscover.txt; } >twice
    refused "another cable at one of these ports" --topology twice
}

@test "a cable that the dump shows narrow or missing is a finding, whatever the figures" {
    sweep cables
    rules
    verdict 0 --topology f/ibnetdiscover.txt
    is_cable='/^\[6\].*0011"\[3\]\|^\[3\].*000e"\[6\]/'
    sed "${is_cable}s/4xHDR/1xHDR/" f/ibnetdiscover.txt >narrow
    verdict 1 --topology narrow
    suspects '["leaf1[6] spine1[3]"]'
    failed "runs as 1xHDR, at 50 Gb/s, where its like have 200"
    sed "${is_cable}d" f/ibnetdiscover.txt >missing
    verdict 1 --topology missing
    suspects '["leaf1"]'
    failed "3 uplinks, where its like have 4"
}

@test "'cables' needs routes, and every cable seen at full rate" {
    sweep cover
    rules 'cables: 100%'
    verdict 0 "${FILES[@]}"
    json '.coverage | .cables == 24 and .sound_cables == 24'
    verdict 1 --topology f/ibnetdiscover.txt
    failed "cables are shown sound: no data"
    jq -c 'select(.src == null or ([.src, .dst] | map(. >= "n004" and . <= "n007") | unique | length) == 1)' r.jsonl >some && mv some r.jsonl
    verdict 1 "${FILES[@]}"
    failed "only 20 of 24"
}

@test "'oversubscription' needs a sweep that loaded the uplinks, and holds it against that ratio" {
    SHAPE=1,3,4,2,1,0 sweep switches
    rules 'oversubscription: 2'
    verdict 0 --topology f/topology.conf
    rules 'oversubscription: 1.5'
    verdict 1 --topology f/topology.conf
    failed "carry 50%.*oversubscription: 2"
    suspects '[]'
    rules 'oversubscription: 2'
    sed -i '/"load"/d; s/"attempt":0/&,"alone":true/' r.jsonl
    verdict 1 --topology f/topology.conf
    failed "no sweep loaded them"
    for bad in 0.5 two '[2]'; do
        rules "oversubscription: $bad"
        verdict 2
    done
}

@test "a rule may be for paths within a switch, or between switches" {
    sweep switches
    for case in '0 same-switch' '1 cross-switch' '1 any'; do
        rules "rules: [{benchmark: links, path: ${case#* }, limit: latency <= 1.2 us}]"
        verdict "${case% *}" --topology f/topology.conf
        suspects '[]'
    done
}

@test "a slow node outside the rules' hosts neither fails them nor stands in for one" {
    sweep routes 'n011[1]=0.3'
    rules 'hosts: n[000-010]'
    verdict 0 "${FILES[@]}"
    rules 'hosts: n[000-010]' 'nodes: 12'
    verdict 1 "${FILES[@]}"
    suspects '[]'
    rules 'hosts: n[000-011]'
    verdict 1 "${FILES[@]}"
    suspects '["n011", "leaf2[4] n011[1]"]'
}

@test "each rail is judged on its own subnet" {
    sweep cover
    jq -c '.devices = "mlx5_0:1" | if .params then .params.device = .devices else . end' r.jsonl >first
    cp -r f g
    sweep cover 'leaf1[6]=0.5'
    jq -c '.run = "r2" | .devices = "mlx5_1:1" | if .params then .params.device = .devices else . end' r.jsonl | cat first - >both
    mv both r.jsonl
    for file in ibnetdiscover.txt dump_fts.txt; do
        sed -E 's/(-|0x)0(0{11})/\11\2/g; s/\(([0-9a-f]{1,2})\)/(100000000000000\1)/; s/mlx5_0/mlx5_1/; s/(leaf|spine)/rail1-\1/' f/$file | cat g/$file - >$file
    done
    rules
    verdict 1 --topology ibnetdiscover.txt --routes dump_fts.txt
    suspects '["rail1-leaf1[6] rail1-spine1[3]"]'
}

@test "where PCIe is the ceiling the verdict says so, and holds the path against that" {
    "$GENERATE" night 4 1 1 0 | jq -c 'if .metric == "bandwidth" and .src then (.mean, .median, .worst, .line_rate_share) *= 0.3 else . end' >slow.jsonl
    run -1 "$FB" accept slow.jsonl
    matches 'FAIL .*half its line rate'
    jq -c 'if .type == "ports" or .type == "run" then .ports[] += {pcie_gts: 8, pcie_lanes: 8} else . end' slow.jsonl >narrow.jsonl
    run -0 "$FB" accept narrow.jsonl
    has "PCIe is the ceiling"
}

@test "a leaf of slow nodes does not set the median of a sweep of the cables" {
    SHAPE=1,4,8,4,1,0 sweep cover 'leaf1['{1..8}']=0.12'
    rules
    verdict 1 "${FILES[@]}"
    json '(.suspect_switches + .suspect_nodes | length > 0) and (.suspect_nodes - [range(8; 16) | "n" + ("00\(.)" | .[-3:])] == [])'
}

@test "two slow cables of one spine are told from the sound ones that they were first paired with" {
    SHAPE=1,4,8,4,1,0 sweep cover 'leaf0[10]=0.25' 'leaf2[10]=0.25'
    rules
    verdict 1 "${FILES[@]}"
    suspects '["leaf0[10] spine1[1]", "leaf2[10] spine1[3]"]'
}

@test "routes that lack a switch do not meet 'cables'" {
    sweep cover
    rules 'cables: 100%'
    awk '/^Unicast/ { kept = !/spine1/ } kept' f/dump_fts.txt >some
    verdict 1 --topology f/ibnetdiscover.txt --routes some
    failed "routes lacks"
}

@test "one bad cable has one sheet, with its ends, its attempts and a limit for its command, and is marked in the picture" {
    sweep cover 'leaf1[6]>0.5'
    rules
    "$FB" report --rules rules.yaml "${FILES[@]}" r.jsonl -o r.html
    run -0 cat r.html
    [ "$(count 'class="sheet"')" = 1 ]
    has "point at 1 cable"
    matches 'leaf1\[6\].*0x000000000000000e.*is slow'
    matches 'Its attempts: 12\d\d\d'
    matches 'class="up faulty"/><text[^>]*>spine1\[3\]'
    lacks "0 faults"
    grep -oP '\{simulated: true, outliers.*?\]\}' r.html | sed 's/&gt;/>/' >rules.yaml
    verdict 1 "${FILES[@]}"
    sweep cover
    verdict 0 "${FILES[@]}"
}

@test "Prometheus has a figure for each node, under labels that an edited limit leaves alone" {
    sweep routes
    for limit in 100 150; do
        rules "nodes: $((limit / 25))" "rules: [{benchmark: links, limit: bandwidth >= $limit Gb/s}]"
        "$FB" accept --rules rules.yaml r.jsonl --format prometheus | grep -v '^#' | sed 's/ [^ ]*$//' >"$limit"
    done
    cmp 100 150
    [ "$(grep -c 'node_figure.*bandwidth' 100)" = 12 ]
}

@test "counts double, 'all' is every core, and each switch gets its own nodes" {
    sweep switches
    run -0 "$FB" run barrier --hosts 'n[000-011]' --nodes 2:12 --ppn all --launches 1 --dry-run
    [ "$(grep -oP 'label=ppn=\K\d+' <<<"$output" | sort -u)" -ge 1 ]
    [ "$(awk -F, '/fb_barrier/ { print NF }' <<<"$output" | sort -n | xargs)" = '2 4 8 12' ]
    run -0 "$FB" run barrier --hosts 'n[002-008]' --each-switch --topology f/topology.conf --launches 1 --dry-run
    [ "$(count fb_barrier)" = 2 ]
    matches 'n002:1,n003:1 .*switch=leaf0'
    run -2 "$FB" run barrier --nodes 8:2 --dry-run
    run -2 "$FB" run barrier --hosts 'n[000-011]' --each-switch --dry-run
}

@test "qualify plans 1,024 nodes into 15 minutes, and takes fewer pairs when it has less" {
    SHAPE=1,32,32,16,1,0 sweep cover
    run -0 "$FB" qualify --hosts 'n[000-999],n[1000-1023]' "${FILES[@]}" --within 15m --dry-run
    matches 'every pair of nodes'
    matches "each switch's nodes together +96 "
    matches 'about \d+ min, of the 15 min'
    run -0 "$FB" qualify --hosts 'n[000-999],n[1000-1023]' "${FILES[@]}" --within 3m --dry-run
    has "every cable"
    run -2 "$FB" qualify -o out
    has "--hosts"
}
