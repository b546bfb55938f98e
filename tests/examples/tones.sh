source "$(dirname "$0")/common.sh"

# A tone of period 6.25 and amplitude 2 about a level of 7, sampled every half second, with a gap near the start.
awk 'BEGIN { print "Second;Level"; for (t = 0; t < 100; t += 0.5) if (t != 3) printf "%g;%.12f\n", t, 7 + 2 * cos(2 * 3.14159265359 * t / 6.25) }' >signal.csv
run signal.csv --time second -o result
grep -q converged out
grep -q 'from 3.5 to 99.5' out
grep -Eq '^ +0.16 +6.25 .* 2$' out
[[ $(wc -l <result/tones.csv) == 3 && $(grep -c '<polyline' result/fit.svg) == 3 ]]
grep -q '>6.25</text>' result/fit.svg

# A weekly cycle, in which 4 January is missing.
awk 'BEGIN { print "day,level"; for (t = 1; t < 60; t++) if (t != 4) printf "2023-%02d-%02d,%.12f\n", 1 + (t > 31), t - 31 * (t > 31), cos(2 * 3.14159265359 * t / 7) }' >days.csv
run days.csv -o days
grep -q 'from 2023-01-05 to 2023-02-28' out
grep -Eq '^ +0.142857 +7 ' out
awk 'BEGIN { for (t = 0; t < 24; t++) printf "2023-01-01 %02d:00,%.12f\n", t, cos(2 * 3.14159265359 * t / 6) }' >hours.csv
run hours.csv -k 2
grep -Eq '^ +4 +0.25 ' out
grep -q '>6 hours</text>' tones-results/fit.svg
tac hours.csv >backwards.csv
refuses 'give --step' backwards.csv
run backwards.csv -k 2 --step 1
grep -Eq '^ +0.166667 +6 ' out

refuses 'it has 2 columns of values' signal.csv
refuses 'k is 400' signal.csv --time second -k 400
