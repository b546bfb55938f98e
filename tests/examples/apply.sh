# A saved model gives the rows that it was fitted on what the fit gave them. $1 is the programs' folder.
source "$(dirname "$0")/common.sh"
with() { program=$programs/$1; }
programs=$1

awk 'function u() { s = s * 16807 % 2147483647; return s / 2147483647 }
     BEGIN { s = 7; print "name,a,b,c"; for (i = 0; i < 300; ++i) print "r" i "," u() + 5 * (i % 3 == 0) "," u() * u() "," u() + 2 * (i % 2) }' >table.csv
awk -F , '{ print $4 "," $1 "," $2 "," NR "," $3 }' table.csv | sed '1s/,1,/,extra,/' >shuffled.csv
cut -d , -f 1-3 table.csv >narrow.csv

# close FILE COLUMN FILE COLUMN
close() { paste -d , <(cut -d , -f "$2" "$1") <(cut -d , -f "$4" "$3") | awk -F , 'NR > 1 && ($1 - $2) ^ 2 < 1e-10 { ++n } END { exit n != 300 }'; }

with mixture
run table.csv -k 2 -o fitted
run shuffled.csv --apply fitted -o again.csv
cmp fitted/rows.csv again.csv
refuses 'no column of numbers named "c"' narrow.csv --apply fitted
refuses 'excludes' table.csv --apply fitted -k 3

with outliers
for option in --epsilon=0.1 --covariance; do
  run table.csv $option -o robust
  run shuffled.csv --apply robust
  close robust/rows.csv 3 scores.csv 2
done

with unmix
run table.csv -k 2 -o unmixed
run shuffled.csv --apply unmixed
close unmixed/abundances.csv 2 abundances.csv 2
refuses "this model's starts with latent-nmf" table.csv --apply fitted

with separate
run table.csv -o separated
run shuffled.csv --apply separated
run table.csv --apply separated -o plain.csv
cmp sources.csv plain.csv
awk -F , 'NR > 1 { sum += $2; squares += $2 * $2 } END { exit sum ^ 2 > 1e-12 || squares < 1 }' sources.csv

with dictionary
run table.csv -k 4 -s 2 -o atoms
run shuffled.csv --apply atoms
cmp atoms/codes.mtx codes.mtx

with hmm
for _ in $(seq 30); do echo 'sun sun sun rain fog rain'; done >days.txt
run days.txt -k 2 --words -o states
run days.txt --apply states
cmp states/states.txt states.txt
echo 'sun snow' >new.txt
refuses 'does not know the symbol "snow"' new.txt --apply states

with decompose
printf '1 1 1 3\n1 2 1 3\n2 1 1 6\n2 2 1 6\n' >old.tns
printf '1 1 1 6\n1 2 1 6\n' >new.tns
run old.tns -k 1 -o parts
run new.tns --apply parts -o parts.csv
grep -Eq '^-?0.89442' parts.csv

# The rating is the product of the numbers in the names.
with complete
awk 'BEGIN { for (u = 1; u <= 30; ++u) for (i = 1; i <= 20; ++i) if ((u + 2 * i) % 3) print "u" u ",i" i "," u * i }' >ratings.csv
printf 'new,i%d,%d\n' 1 4 2 8 3 12 5 20 99 1 >theirs.csv
run ratings.csv -k 1 -o rated
run theirs.csv --apply rated --top 1
grep -q '^Set aside 1 ratings' out
grep -Eq '^"new","i20",(80|79\.9|80\.0)' recommendations.csv
