# What the plots share. The colours are Okabe and Ito's, which the colour-blind can tell apart;
# each also has its own mark. The kind of line tells transports apart.
if (!exists("in_text")) { in_text = 0 }
if (!exists("heading")) { heading = "" }

colour(n) = word("#0072B2 #D55E00 #009E73 #CC79A7 #E69F00 #56B4E9 #000000 #999999", (n - 1) % 8 + 1)
mark(n) = in_text ? n : int(word("7 5 9 13 11 6 4", (n - 1) % 7 + 1))
line_kind(n) = int(word("1 2 4 3 5", n))
numbered(prefix, n) = value(sprintf("%s_%d", prefix, n))

set termoption noenhanced
set title heading
set tics nomirror out
set border 3
