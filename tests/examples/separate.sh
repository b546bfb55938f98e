source "$(dirname "$0")/common.sh"

# A square wave and a sawtooth, whose excess kurtoses are -2 and -1.2, mixed into two channels.
awk 'BEGIN { print "time\tleft\tright"
             for (t = 0; t < 3700; ++t) { a = t % 50 < 25 ? 3 : -3; b = t % 37 / 37; print t "\t" a + b "\t" a - 2 * b } }' >channels.tsv
run channels.tsv --ignore time -o result
grep -q converged out
grep -q 'source 0: excess kurtosis -2$' out
grep -q 'source 1: excess kurtosis -1.2$' out
[[ $(grep -c '<polyline' result/sources.svg) == 2 && -s result/sources.npy ]]

refuses --transpose result/unmixing.npy
refuses 'k is 9, but must be between 1 and 3' channels.tsv -k 9
