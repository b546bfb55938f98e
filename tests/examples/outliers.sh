source "$(dirname "$0")/common.sh"

# Every tenth row is far off. The others' means are 5 and -2.
awk 'BEGIN { print "name,a,b,batch"
             for (i = 1; i <= 400; ++i) print "=n" i "," 5 + sin(i) + (i % 10 ? 0 : 50) "," cos(1.7 * i) - 2 "," i }' >table.csv
run table.csv --ignore batch -o result
grep -q converged out
grep -q '^40 of 400 rows are flagged' out
grep -qE '^Mean: (4\.99|5\.00)[0-9]* (-1\.99|-2\.00)' out
grep -q "^\"'=n10\",10,.*,1$" result/rows.csv
[[ $(grep -c '<circle' result/scores.svg) == 400 ]]
grep -q '>cut-off<' result/scores.svg
run table.csv --ignore batch --covariance -o result
grep -qE '^0\.(49|50)' result/covariance.csv

# The flags do not depend on how many rows may be dropped, and the top rows are listed even if none is flagged.
run table.csv --ignore batch -e 0.3 -o result
grep -q '^40 of 400 rows are flagged' out
run table.csv --columns b -o result
grep -q '^0 of 400 rows are flagged' out
[[ $(grep -c '(not flagged)' out) == 5 ]]

refuses 'epsilon is 0.5' table.csv -e 0.5
printf '1,2\n3,\n4,5\n' >gap.csv
refuses 'line 2' gap.csv
