# Curves with a band round each. `fabricbench plot --keep DIR` leaves an example, plot.gp.
#
#   data      a file of blocks, two blank lines apart, with the columns: x value low high
#   curves    the number of blocks; name_1, colour_1 and line_1 go with the first, and so on
#   switch_1  if it is set: the byte from which that one goes by rendezvous, named switch_name_1
#   x_kind    "size" (bytes), "count", or "category" (x from 1 to `categories`, named category_1, ...
#             at every `category_step`, with %% for %)
#   bands     0 leaves the bands out
#   y_kind    "log"; "ratio", with lines at 1 and at `threshold` on each side of it; or from 0 "linear", "bars", or
#             "clusters", which has a bar of each curve in each category
#   named_by_key  1 if the categories have no names but those of the curves
#   key_below     1 leaves the legend to the picture, which has it under the plots
#   narrow        1 in a grid
#   heading, x_name, y_name
load 'style.gp'
if (!exists("bands")) { bands = 1 }
if (!exists("category_step")) { category_step = 1 }
if (!exists("named_by_key")) { named_by_key = 0 }
if (!exists("key_below")) { key_below = 0 }
if (!exists("narrow")) { narrow = 0 }

set pointintervalbox 0
set xlabel x_name
set ylabel y_name
set key outside right top Left reverse samplen 2
if (!in_text) {
    set grid linetype 1 linewidth 0.5 linecolor rgb "#dddddd"
    set lmargin 12
    set rmargin at screen 0.74
    set key at screen 0.75, graph 1 left top
    if (key_below) {
        set rmargin 3
        unset key
    }
}

stats data using 1 name "X" nooutput
stats data using 3 name "LOW" nooutput
stats data using 4 name "HIGH" nooutput

# A logarithmic axis has no place for size 0, so it stands one step left of 1.
place(x) = x_kind eq "size" && x == 0 ? 0.5 : x
size_name(k) = k < 0 ? "0" : sprintf("%d%s", 2**(k % 10), k < 10 ? "" : word("K M G T", k / 10))
if (x_kind eq "category") {
    set xrange [0.5:categories + 0.5]
    set xtics ("" 0)
    set for [n = 1:(named_by_key ? 0 : categories):category_step] xtics add (numbered("category", n) n)
    if (named_by_key) { unset xtics }
    if (categories > (y_kind eq "clusters" ? 2 : 5) && !in_text && !named_by_key) { set xtics rotate by 30 right }
} else {
    first = floor(log(place(X_min)) / log(2) + 1e-9)
    last = ceil(log(place(X_max)) / log(2) - 1e-9)
    step = (last - first > 12 ? 2 : 1) * (narrow && last - first > 6 ? 2 : 1)
    set logscale x 2
    set xrange [2.0**first / 1.2:2.0**last * 1.2]
    set xtics ("" 2.0**first)
    set for [k = (first > 0 ? first - first % step : 0):last:step] xtics add (size_name(k) 2.0**k)
    if (first < 0) { set xtics add ("0" 0.5) }
}

if (y_kind eq "bars" || y_kind eq "clusters" || y_kind eq "linear") { set yrange [0:(HIGH_max > 0 ? HIGH_max * 1.2 : 1)] }
if (y_kind eq "bars") {
    set xrange [(categories < 3 ? -0.5 : 0.3):categories + (categories < 3 ? 1.5 : 0.7)]
    set boxwidth 0.6
}
if (y_kind eq "ratio") {
    # Logarithmic, so that twice as slow and twice as fast are equally far from 1.
    least = (LOW_min < 0.85 ? LOW_min : 0.85) / 1.05
    most = (HIGH_max > 1.15 ? HIGH_max : 1.15) * 1.05
    marks = most / least < 2 ? "1.1 1.25 1.5" : most / least < 8 ? "1.5 2 3 5" : most / least < 100 ? "2 5 10 20 50" : "10 100 1000 10000"
    set logscale y
    set yrange [least:most]
    unset mytics
    set ytics ("1" 1)
    set for [m in marks] ytics add (m real(m), sprintf("%.2g", 1 / real(m)) 1 / real(m))
    if (named_by_key) { set xrange [(categories < 3 ? -0.5 : 0.3):categories + (categories < 3 ? 1.5 : 0.7)] }
    set for [n = -1:1] arrow from graph 0, first 1 + n * threshold to graph 1, first 1 + n * threshold \
        nohead linecolor rgb "#555555" dashtype 1 + 2 * abs(n)
}
if (y_kind eq "log") {
    set logscale y
    set yrange [LOW_min / 1.3:HIGH_max * 1.3]
    set format y "%.7g"
    # Within a decade or two, powers of ten alone would leave the axis bare.
    if (HIGH_max / LOW_min < 100) {
        steps = HIGH_max / LOW_min < 4 ? "1 1.2 1.5 2 2.5 3 4 5 6 8" : "1 2 5"
        set ytics ("" LOW_min / 10)
        do for [e = floor(log10(LOW_min)) - 1:ceil(log10(HIGH_max))] {
            set for [m in steps] ytics add (real(m) * 10.0**e)
        }
    }
}

tint(n) = colour(numbered("colour", n))
shape(n) = mark(numbered("colour", n))
dash(n) = line_kind(numbered("line", n))
figure(y) = y >= 1000 ? sprintf("%.0f", y) : sprintf("%.4g", y)
if (y_kind eq "bars") {
    plot for [n = 1:curves] data index n - 1 using 1:2 with boxes linecolor rgb tint(n) \
            fillstyle solid (in_text ? 0 : 0.7) title (in_text ? sprintf("%d: ", n) : "").numbered("name", n), \
        for [n = 1:curves] data index n - 1 using 1:2:3:4 with yerrorbars linecolor rgb "#333333" pointtype 0 notitle, \
        for [n = 1:(categories <= 12 ? curves : 0)] data index n - 1 \
            using 1:4:((in_text ? sprintf("%d: ", n) : "").figure($2)) with labels offset 0, 0.8 notitle
}
if (y_kind ne "bars" && in_text) {
    plot for [n = 1:curves] data index n - 1 using (place($1)):2 with linespoints \
        linetype n pointtype shape(n) title numbered("name", n)
}
if (y_kind eq "clusters" && !in_text) {
    set boxwidth 0.8 / curves
    plot for [n = 1:curves] data index n - 1 using ($1 - 0.4 + 0.8 * (n - 0.5) / curves):2 with boxes \
        linecolor rgb tint(n) fillstyle solid 0.7 title numbered("name", n)
}
if (y_kind ne "bars" && y_kind ne "clusters" && !in_text) {
    # Curves that switch at the same byte share a grey upright.
    byte_of(n) = exists(sprintf("switch_%d", n)) ? numbered("switch", n) : 0
    marked = 0
    do for [n = 1:curves] {
        at = byte_of(n)
        if (at > 0 && (sum [k = 1:n] (byte_of(k) == at)) == 1) {
            shared = (sum [k = 1:curves] (byte_of(k) == at)) > 1
            ink = shared ? "#777777" : tint(n)
            stroke = shared ? 1 : dash(n)
            set arrow from first at, graph 0 to first at, graph 1 nohead back linewidth 0.8 linecolor rgb ink dashtype stroke
            set label numbered("switch_name", n) at first at, graph 1 right offset -0.4, -0.5 - 0.8 * (marked % 6) \
                font ",8" textcolor rgb ink front
            marked = marked + 1
        }
    }
    plot for [n = 1:(x_kind eq "category" ? 0 : bands * curves)] data index n - 1 using (place($1)):3:4 \
            with filledcurves fillcolor rgb tint(n) fillstyle transparent solid 0.2 noborder notitle, \
        for [n = 1:(x_kind eq "category" ? curves : 0)] data index n - 1 using 1:2:3:4 \
            with yerrorbars linecolor rgb tint(n) pointtype 0 notitle, \
        for [n = 1:curves] data index n - 1 using (place($1)):2 with linespoints linewidth 1.6 \
            linecolor rgb tint(n) pointtype shape(n) pointsize 0.7 \
            dashtype dash(n) title numbered("name", n)
}
