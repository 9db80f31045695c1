#!/usr/bin/env bats
# Reading, comparing, plotting, reporting and exporting.
# shellcheck disable=SC2016
load helpers

sides() {
    "$GENERATE" launches old "${1:-10}" 1 >old.jsonl
    "$GENERATE" launches new "${1:-10}" 2 8192 65536 1.18 >new.jsonl
}

@test "a slowdown is reported as its range, and gives exit 1" {
    sides
    run -1 "$FB" compare old.jsonl new.jsonl
    matches '8K to 64K: 1[789]% slower'
    has "ucx: old in old.jsonl, new in new.jsonl"
    run -1 "$FB" compare . --by ucx --base old --format json
    json '[.rows[] | select(.verdict != "same") | [.benchmark, .size, .verdict, (.ratio * 10 | round)]] == ([8192, 16384, 32768, 65536] | map(["latency", ., "slower", 12]))'
    run -0 "$FB" compare new.jsonl old.jsonl --format markdown
    matches '^\| 8K .*\| faster \|$'
    run -0 "$FB" compare old.jsonl new.jsonl --threshold 25% --format csv
    [ "$(count ',same$')" -eq 23 ]
}

@test "with too few launches it is unsure, and says how many are needed" {
    sides 3
    run -0 "$FB" compare old.jsonl old.jsonl
    # A slowdown that could not have been called one is no pass.
    run -7 "$FB" compare old.jsonl new.jsonl
    has "at least 4 launches a side"
    has "UNSURE (too few launches)"
    run -1 "$FB" compare old.jsonl new.jsonl --fail-on unsure
}

@test "rows that the new side lacks are counted in the verdict" {
    sides
    jq -c 'select(.size != 8 and .size != 16)' old.jsonl >fewer.jsonl
    run -0 "$FB" compare old.jsonl fewer.jsonl
    matches '^No slowdown found .*; 2 rows of the base are not compared$'
    run -1 "$FB" compare old.jsonl fewer.jsonl --fail-on unsure
    run -0 "$FB" compare fewer.jsonl old.jsonl --fail-on unsure
}

@test "unlike runs are never pooled, incomplete ones never count, and nothing to compare fails" {
    sides
    sed 's/"memory"/"mystery":1,"memory"/' new.jsonl >other.jsonl
    run -1 "$FB" compare old.jsonl other.jsonl
    has "NOTHING COULD BE COMPARED"
    grep -v '"end"' old.jsonl >cut.jsonl
    run -1 "$FB" compare old.jsonl cut.jsonl
    has "did not end well (incomplete)"
    mkdir twice && cp old.jsonl twice/a.jsonl && cp old.jsonl twice/b.jsonl
    run -0 --separate-stderr "$FB" compare old.jsonl twice --format json
    json '.rows[0].new_launches == 10'
}

@test "a cliff, a moved protocol switch and launches at another floor are pointed out" {
    "$GENERATE" launches old 10 1 >old.jsonl
    "$GENERATE" launches new 10 2 4096 4096 9 | jq -c 'if .size >= 8192 then .protocol = "rendezvous" else . end' |
        sed '1,25s/"floor":0\.05/"floor":0.25/' >new.jsonl
    run -1 "$FB" compare old.jsonl new.jsonl
    has "a cliff in new.jsonl: a message of 8K"
    has "rendezvous at no size in old.jsonl, at 8K in new.jsonl"
    has "up to 1 launches a row were set aside"
}

@test "a torn last line costs only that line; other damage and a newer format are named" {
    sides
    head -c -100 old.jsonl >torn.jsonl
    run -0 "$FB" export torn.jsonl
    has "torn.jsonl:249: the line is cut short"
    [ "$(count ',ok,')" -eq 207 ]
    [ "$(count ',incomplete,')" -eq 22 ]
    launch 2 fb_barrier -i 2 --output torn.jsonl
    run -0 "$FB" export torn.jsonl
    matches ',barrier,.*,ok,'
    for damage in 's/"mean"/"mean/' 's/,"p50.*//' 's/"mean":[0-9.]*/"mean":"x"/' 's/^./x/'; do
        sed "7$damage" old.jsonl >bad.jsonl
        run -2 "$FB" compare bad.jsonl new.jsonl
        has "bad.jsonl:7: "
    done
    sed 's/"format":1/"format":2/' old.jsonl >next.jsonl
    run -2 "$FB" plot next.jsonl
    has "format 2"
}

@test "format 1 opens whole, however it was saved" {
    expected=$("$FB" export "$FIXTURES/format-1.jsonl")
    [ "$(cut -d, -f2,5,8 <<<"$expected" | xargs)" = "benchmark,size,mean latency,8,0.21 links,1048576,24000.5" ]
    { printf '\xef\xbb\xbfResults of Monday\r\n\r\n'; sed 's/$/\r\n/' "$FIXTURES/format-1.jsonl"; } >saved.JSONL
    [ "$("$FB" export saved.JSONL)" = "$expected" ]
}

@test "logs of OSU and ucx_perftest are read as jobs leave them, and marked" {
    { cat "$FIXTURES/osu-job.txt"; printf '16     200.00   125'; } >job.txt
    run -0 --separate-stderr "$FB" export job.txt "$FIXTURES/perftest.txt"
    diff - <(awk -F, 'NR > 1 { print $2, $5, $8, $19, $21, $32 }' <<<"$output") <<'END'
latency 0 1.1 false unknown ok
latency 8 1.2 false unknown ok
bw 1024 5000 true unknown ok
bw 1024 5100 false unknown corrupt
allreduce 4 3.5 false unknown ok
mbw_mr 8 100 false unknown ok
mbw_mr 8 12500000 false unknown ok
bw 65536 10485.76 false unknown ok
latency 8 0.25 false unknown ok
END
    sides
    run -1 "$FB" compare job.txt old.jsonl
    has "results are lost: job.txt:23"
    has "unproven, unvalidated"
    matches '^ +8 +1.200 +0.20'
}

@test "start-up logs of OSU are read in microseconds, and kept apart by their rank counts" {
    printf '# OSU MPI Init Test v7.4\nnprocs: %d, min: 240 ms, max: %d ms, avg: %d ms\n' 2 260 250 64 990 700 >job.txt
    run -0 --separate-stderr "$FB" export job.txt
    [ "$(tail -n +2 <<<"$output" | cut -d, -f2,4,8,15,16 | xargs)" = "init,2,250000,240000,260000 init,64,700000,240000,990000" ]
    sed 's/.*/\U&/; s/,/ , /g' job.txt >retyped.txt
    [ "$("$FB" export retyped.txt)" = "$output" ]
    run -0 "$FB" export job.txt --format summary
    [ "$(count 'latency \(us\)')" -eq 2 ]
}

@test "every kind of plot is drawn in every format, and --keep leaves what redraws it" {
    sides
    "$GENERATE" launches mid 5 3 | sed 's/"ranks":2/"ranks":4/' >mid.jsonl
    for kind in sizes ratio trend distribution scaling; do
        "$FB" plot old.jsonl new.jsonl mid.jsonl --kind $kind -o $kind.svg
        grep -q 'latency (us)' $kind.svg
        run -0 "$FB" plot old.jsonl new.jsonl --kind $kind
        has "ucx"
    done
    grep -q '>1K<' sizes.svg
    grep -q 'ratio to old' ratio.svg
    "$FB" plot old.jsonl -o a.png
    "$FB" plot old.jsonl -o a.pdf --keep paper
    [ "$(head -c 4 a.pdf)$(head -c 4 a.png | tail -c 3)" = %PDFPNG ]
    rm paper/plot.pdf
    (cd paper && gnuplot plot.gp)
    [ -s paper/plot.pdf ]
}

@test "a series keeps its colour from panel to panel" {
    sides
    sed 's/"benchmark":"latency"/"benchmark":"put_latency"/; s/"run":"/&p/' old.jsonl new.jsonl >put.jsonl
    "$GENERATE" launches another 5 3 >another.jsonl
    "$FB" plot another.jsonl old.jsonl new.jsonl put.jsonl --kind sizes -o a.svg --keep kept
    grep -E '^(name|colour)_' kept/plot.gp | cut -d' ' -f3- | paste - - >curves
    [ "$(wc -l <curves) $(sort -u curves | wc -l) $(cut -f2 curves | sort -u | wc -l)" = "5 3 3" ]
}

@test "many benchmarks make a grid, with a colour for each version, a line for each transport, and the switch at its byte" {
    for ucx in old new; do
        "$GENERATE" launches $ucx 5 ${#ucx} | jq -c --arg ucx $ucx '
            ["latency", "put_latency", "get_latency", "bcast", "allreduce", "alltoall"][] as $name | ["shm", "tcp"][] as $over |
            {$name, $over, record: (.run += "\($ucx)\($name)\($over)" | if .type != "run" then . else .benchmark = $name | .transport.requested = $over |
            .params.memory = "cuda" | .switches = [{size: 20001, from: "eager, short", to: "rendezvous, get"}] end)}' |
            jq -cs 'group_by([.name, .over])[][].record'
    done >all.jsonl
    "$FB" plot all.jsonl --by ucx -o all.svg --keep kept
    read -r width height <<<"$(grep -oP 'viewBox="0 0 \K[0-9 ]+' all.svg)"
    ((width > height && height < 1200))
    [ "$(grep -c '>tcp ucx=new<' all.svg)" -eq 1 ]
    grep -q '>allreduce, 2 ranks, cuda memory<' all.svg
    grep -q '>20001<' all.svg
    grep -E '^(name|colour|line)_' kept/plot.gp | cut -d' ' -f3- | paste - - - | grep ucx= | sort -u >looks
    [ "$(wc -l <looks) $(grep ucx=new looks | cut -f2 | sort -u | wc -l) $(grep tcp looks | cut -f3 | sort -u | wc -l) $(cut -f2,3 looks | sort -u | wc -l)" = "4 1 1 4" ]
    "$FB" plot all.jsonl --transport tcp --benchmark latency -o tcp.svg
    grep -q '>latency over tcp' tcp.svg
    run -2 "$FB" plot all.jsonl --transport rc
    has "there are: shm, tcp"
}

@test "a band spans only the launches that the verdict used" {
    for ucx in old new; do "$GENERATE" launches $ucx 4 ${#ucx} | jq -c --arg ucx $ucx '.run += $ucx | if .median then .median = 1 | .floor = 0.05 else . end'; done >r.jsonl
    "$GENERATE" launches old 2 9 | jq -c '.run += "far" | if .median then .median = 3 | .floor = 0.2 else . end' >>r.jsonl
    "$FB" plot r.jsonl --by ucx -o ratio.svg --keep ratio
    "$FB" plot r.jsonl -o all.svg --keep all
    [ "$(awk '/^8 / {print $4}' all/panel-1.dat ratio/panel-1.dat | sort | xargs)" = "1 1 1 3" ]
}

@test "what differs between the sides leaves out their own names, and paths in configure flags" {
    mkdir out
    for ucx in 1.1 1.2; do
        "$GENERATE" launches $ucx 6 "${ucx#1.}" | jq -c "if .type == \"run\" then .stack.ucx = \"$ucx\" else . end" >out/$ucx.jsonl
    done
    echo '{"type":"plan","format":1,"configure":{"1.1":"--with-cuda=/a --enable-mt","1.2":"--with-cuda=/b"}}' >out/plan.json
    run -0 "$FB" compare out --by ucx --base 1.1
    has "configure flags only in 1.1: --enable-mt"
    lacks "with-cuda"
    lacks "1.1 in 1.1"
}

@test "odd labels and paths stay text in gnuplot, HTML and CSV" {
    folder='a "b'\'' `touch hit` <c>' && mkdir "$folder"
    "$GENERATE" launches old 6 1 >"$folder/old.jsonl"
    "$GENERATE" launches '=x_1 `touch hit` <i>\"'\'' @y' 6 2 >"$folder/new.jsonl"
    "$FB" plot "$folder" --by ucx -o "$folder/p.svg" --keep "$folder/kept"
    grep -qF '=x_1 `touch hit` &lt;i>' "$folder/p.svg"
    "$FB" report "$folder" --base old -o r.html
    grep -qF '=x_1 `touch hit` &lt;i&gt;' r.html
    run -1 grep -E '<i>|(src|href)="[^d]' r.html
    run -0 "$FB" compare "$folder" --by ucx --base old --format csv
    has ',"'\''=x_1 `touch hit` <i>""'
    [ -z "$(find . -name hit)" ]
}

@test "the report has its verdict first, then plots, tables and provenance" {
    sides
    "$FB" report old.jsonl new.jsonl -o r.html
    [ "$(grep -oE 'SLOWER against old|<img|<table|Open MPI 4.1.4' r.html | uniq | xargs)" = "SLOWER against old <img <table Open MPI 4.1.4" ]
}

@test "a report on one side with no gnuplot still has its verdict and tables, and says what it lacks" {
    "$GENERATE" launches a 3 1 >r.jsonl
    run -0 env PATH=/nowhere "$FB" report r.jsonl -o r.html
    has "the report has no plots: gnuplot is not on PATH"
    [ "$(grep -oE '3 of 3 runs ended well|There are no plots|<img|<table' r.html | uniq | xargs)" = "3 of 3 runs ended well There are no plots <table" ]
}

@test "the reference page is the one that the option tables give" {
    "$FB" reference markdown | diff - "$TOP/docs/reference.md"
    run -0 bash -c 'source <("$0" reference bash); COMP_WORDS=(osu_bw --wi) COMP_CWORD=1; _fabricbench osu_bw; echo "${COMPREPLY[@]}"' "$FB"
    [ "$output" = "--window-size --with" ]
}

@test "colour codes and no-break spaces in a log change nothing" {
    cp "$FIXTURES/osu-job.txt" job.txt
    "$FB" export job.txt >plain
    sed -i 's/ /\xc2\xa0/g; s/.*/\x1b[1;32m&\x1b[0m/' job.txt
    "$FB" export job.txt | diff plain -
}

@test "logs read the same in any letter case" {
    cat "$FIXTURES/osu-job.txt" "$FIXTURES/perftest.txt" - >job.txt <<'END'
# OSU MPI_Put Latency Test v7.4
# Window creation: MPI_Win_create_dynamic
# Synchronization: MPI_Win_post/start/complete/wait
# Size          Latency (us)
8                       1.50
DATA VALIDATION ERROR: osu_put_latency exited with status 1 on message size 16.
END
    "$FB" export job.txt >plain
    grep -q 'put_latency.*window_kind=dynamic sync=pscw.*,corrupt,' plain
    for case in U L; do
        sed "s/.*/\\$case&/" job.txt >retyped.txt
        "$FB" export retyped.txt | diff plain -
    done
}

@test "a verdict on figures that are marked unsteady says so" {
    "$GENERATE" launches old 12 1 >old.jsonl
    "$GENERATE" launches new 12 2 | jq -c 'if .size == 8192 then . + {unsteady: true, mean: (.mean * 7), median: (.median * 7)} else . end' >new.jsonl
    run -1 "$FB" compare old.jsonl new.jsonl
    matches '8K: [67].\dx slower \(some figures are marked unsteady\)'
    has "the verdict at 8K rests on 12 figures marked unsteady"
    run -1 "$FB" compare old.jsonl new.jsonl --format json
    json '.rows | map(select(.unsteady > 0) | [.size, .unsteady]) == [[8192, 12]]'
    run -0 "$FB" export new.jsonl
    has "12 rows are marked unsteady or disturbed"
}

@test "rows with enough launches do not hide that others had too few" {
    sides
    "$GENERATE" launches old 10 3 >same.jsonl
    for side in old same; do "$GENERATE" launches old 2 ${#side} | sed 's/"benchmark":"latency"/"benchmark":"put_latency"/; s/"run":"/&p/' >>$side.jsonl; done
    run -0 "$FB" compare old.jsonl same.jsonl
    has "UNSURE (too few launches)"
    lacks "No slowdown found"
}

@test "five launches a side show a large change, its reason, and no floor matters over tcp" {
    over_tcp() { jq -c --arg way "$1" --argjson floor "$2" 'if .type == "point" then . + {transport: ["tcp"], floor: $floor, sent_as: (if .size >= 8192 then $way else "eager" end)} else . end'; }
    "$GENERATE" launches old 5 1 | over_tcp "rendezvous, zero-copy put" 0.05 >old.jsonl
    "$GENERATE" launches new 5 2 8192 65536 5.1 | over_tcp "rendezvous, copied active message in 8 fragments" 0.2 >new.jsonl
    run -1 "$FB" compare old.jsonl new.jsonl
    matches '8K to 64K: 5.\dx slower; the protocol at 64K changed from "rendezvous, zero-copy put" to "rendezvous, copied active message in 8 fragments"'
    run -1 "$FB" compare old.jsonl new.jsonl --format markdown
    [[ ${lines[0]} == '**SLOWER'* && ${lines[1]} == '- '*'x slower'* ]]
    [ "$(sed '/<details>/,/<\/details>/d' <<<"$output" | grep -c .)" -le 6 ]
}

@test "two nights are paired link by link, and the node or link that changed is named" {
    # slow FILE JQ-TEST FACTOR: scales the bandwidth of those links.
    slow() { jq -c "if .metric == \"bandwidth\" and ($2) then .mean *= $3 | .median *= $3 else . end" "$1" >changed.jsonl; }
    named() { json "[.rows[].changed // [] | .[] | select(.verdict == \"slower\") | .node // \"\\(.src)>\\(.dst)\"] == $1"; }
    for nodes in 4 16; do
        "$GENERATE" night $nodes 1 1 0 >first.jsonl
        "$GENERATE" night $nodes 1 2 0 >second.jsonl
        run -0 "$FB" compare first.jsonl second.jsonl
        slow second.jsonl '.src == "n2" or .dst == "n2"' 0.56
        run -1 "$FB" compare first.jsonl changed.jsonl --format json
        named '["n2"]'
        has "node n2 is 1.8x slower"
        slow second.jsonl '.src == "n1" and .dst == "n3"' 0.56
        run -1 "$FB" compare first.jsonl changed.jsonl --format json
        named '["n1>n3"]'
    done
    slow second.jsonl true 0.56
    run -1 "$FB" compare first.jsonl changed.jsonl
    has "the links as a whole are 1.8x slower"
    # 240 links that all moved by 10% are still one launch.
    slow second.jsonl true 0.9
    run -7 "$FB" compare first.jsonl changed.jsonl --format json
    json '[.rows[] | select(.unit == "MB/s") | .verdict] == ["unsure"]'
    run -7 "$FB" compare first.jsonl changed.jsonl
    has "UNSURE (the links seem slower)"
    # A night without one node is compared in the links that remain.
    "$GENERATE" night 15 1 2 0 >fewer.jsonl
    slow fewer.jsonl '.src == "n2" or .dst == "n2"' 0.56
    run -1 "$FB" compare first.jsonl changed.jsonl --format json
    named '["n2"]'
    has "changed.jsonl has no links of n1"

    "$GENERATE" compact 32 >compact.jsonl
    "$GENERATE" compact 32 node:7 >changed.jsonl
    run -1 "$FB" compare compact.jsonl changed.jsonl --format json
    named '["n0007"]'
    for share in 0.02 0.3; do
        "$GENERATE" night 24 1 3 $share >disturbed.jsonl
        run "$FB" compare first.jsonl disturbed.jsonl --format json
        json 'all(.rows[] | select(.links) | .changed[]; .verdict != "slower" or .node)'
    done
}

@test "a plot for a slide has its title, size, caption and whole names, and one size gives bars" {
    long=a-label-that-is-far-too-long-to-stand-beside-the-plot
    "$GENERATE" launches $long-1 6 1 >r.jsonl
    "$GENERATE" launches $long-2 6 2 8 8 3 >>r.jsonl
    "$GENERATE" launches other 6 3 | sed 's/"benchmark":"latency"/"benchmark":"put_latency"/' >>r.jsonl
    "$FB" plot r.jsonl --by ucx --benchmark latency --title 'Old `and` new' --size 1280x720 -o p.svg --keep kept
    for text in 'Old `and` new' '1280 720' "$long-2" 'Lower is better' 'over sysv'; do grep -qF "$text" p.svg; done
    run -1 grep put_latency p.svg
    "$FB" plot r.jsonl --benchmark latency --title "$(printf 'A long title %.0s' {1..10})" --size 640x720 -o p.svg
    (($(grep -c '>.*long title' p.svg) == 3))
    run -2 "$FB" plot r.jsonl --benchmark bw
    has "there are: latency, put_latency"
    jq -c 'select(.type != "point" or .size == 8) | if .size then .median = 0.4321 else . end' r.jsonl >one.jsonl
    "$FB" plot one.jsonl --benchmark latency -o p.svg
    grep -q 'latency at 8 bytes' p.svg
    [ "$(grep -c '>0.4321<' p.svg)" -eq 2 ]
    run -0 "$FB" plot one.jsonl --by ucx
    has "2: 0.4321"
}

@test "a plot that is interrupted or killed leaves no folder and no gnuplot behind" {
    sides
    mkdir bin scratch
    printf '#!/bin/sh\necho $$ >"%s/pid"\nexec sleep 600\n' "$PWD" >bin/gnuplot && chmod +x bin/gnuplot
    for signal in TERM KILL; do
        rm -f pid
        PATH=$PWD/bin:$PATH TMPDIR=$PWD/scratch "$FB" plot old.jsonl -o plot.svg 3>&- &
        eventually test -s pid
        ls scratch/fabricbench-*/plot.gp
        kill -$signal $!
        eventually has_ended "$(<pid)"
        eventually rmdir scratch
        mkdir scratch
    done
}
