source "$(dirname "$0")/common.sh"

# Six pixels that mix (4, 2, 0, 0), pure in row 2, with (0, 1, 2, 3), pure in row 5.
printf '450,500,550,600\n2,1.5,1,1.5\n4,2,0,0\n3,1.75,0.5,0.75\n1,1.25,1.5,2.25\n0,1,2,3\n4,3,2,3\n' >pixels.csv
run pixels.csv -k 2 --header --height 2 -o result
grep -q converged out
grep -q 'purest in row 2,' out
grep -q 'purest in row 5,' out
grep -q '>500</text>' result/spectra.svg
[[ $(grep -c '<polyline' result/spectra.svg) == 2 && $(head -c 4 result/abundances.png | tail -c 3) == PNG ]]

tail -n 6 pixels.csv | tr ',.' ';,' | gzip >european.csv.gz
run european.csv.gz -k 2 -o again
cmp result/components.npy again/components.npy
run result/weights.npy -k 2 -o again
grep -q '6 rows, 2 columns' out

printf '1,2\n-0.01,3\n' >negative.csv
refuses 'negative.csv: X(1, 0) is -0.01' negative.csv -k 1
run negative.csv -k 1 --clip
refuses 'do not make an image of height 4' european.csv.gz -k 2 --height 4
refuses '--components is required' pixels.csv
