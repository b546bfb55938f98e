source "$(dirname "$0")/common.sh"

# Two Gaussian clouds, of 120 rows about (0, 0) and 60 about (20, 50), from a generator that every awk runs alike.
awk 'function u() { s = s * 16807 % 2147483647; return s / 2147483647 }
     function z() { return sqrt(-2 * log(u())) * cos(6.2831853 * u()) }
     BEGIN { s = 12345; print "name,x <b>,y,id"
             for (i = 0; i < 180; ++i) printf "=r%d,%.3f,%.3f,%d\n", i, z() + 20 * (i >= 120), z() + 50 * (i >= 120), i }' >rows.csv
run rows.csv --ignore ID --max-components 4 -o result
grep -q 'Taking 2' out
grep -q 'component 0: weight 0.66667' out
grep -Eq 'component 1: weight 0.33333, mean (19\.[6-9]|20\.[0-3])' out
[[ $(grep -c '<circle' result/mixture.svg) == 180 && $(grep -c '<polyline' result/mixture.svg) == 2 ]]
grep -qF 'x &#60;b&#62;' result/mixture.svg
grep -q "^\"'=r179\",1," result/rows.csv

printf 'value,count\n1,10\n2,20\n3,10\n11,20\n12,80\n13,20\n' >bins.csv
run bins.csv -k 2 --weight count --covariance Spherical
grep -q 'component 0: weight 0.75, mean 12$' out
[[ $(grep -c "class='bars'" mixture/mixture.svg) == 1 && $(grep -c '<polyline' mixture/mixture.svg) == 3 ]]
refuses 'bins.csv: it has no column named "n"' bins.csv -k 2 --weight n
refuses 'bins.csv: k is 7, but must be between 1 and 6' bins.csv -k 7
