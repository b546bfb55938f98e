source "$(dirname "$0")/common.sh"

# Each row is a sum of two of four atoms.
awk 'BEGIN { srand(1); split("1 1 0 0 0  0 1 1 0 0  0 0 1 -1 0  1 0 0 0 2", atoms, " "); print "id;a;b;c;d;e"
             for (i = 0; i < 600; ++i) { p = i % 4; q = (p + 1 + i % 3) % 4; u = 4 * rand() - 2; v = 4 * rand() - 2; printf "%d", i
                                         for (t = 1; t <= 5; ++t) printf ";%.12f", u * atoms[5 * p + t] + v * atoms[5 * q + t]; print "" } }' >signals.csv
run signals.csv -k 4 -s 2 --ignore ID -o result
grep -q converged out
grep -q 'coherence 0.5\.' out
[[ $(sed -n 2p result/codes.mtx) == '600 4 1200' && -s result/atoms.npy && -s result/atoms.png ]]

# pgm FORMULA: a 48 x 48 image of the pixels' values at x and y.
pgm() { LC_ALL=C awk "BEGIN { printf \"P5 48 48 255\n\"; for (y = 0; y < 48; ++y) for (x = 0; x < 48; ++x) printf \"%c\", $1 }"; }
pgm 'int(100 + 50 * (x > y) + 35 * rand())' >noisy.pgm
pgm '(x == 20 ? 255 : 1)' >mask.pgm
run noisy.pgm -k 16 --patch 4 -s 2 -o patches
[[ -s patches/atoms.png && ! -e patches/restored.png ]]
run noisy.pgm -k 16 --denoise --inpaint mask.pgm -o restored
grep -q 'covers 48 pixels' out
grep -qE 'deviation (9|10|11)\b' out
run restored/restored.png -k 16 --denoise -o again
grep -qE 'deviation [012]\b' out

head -c 1000 noisy.pgm >short.pgm
cp signals.csv table.png
refuses 'cut short' short.pgm
refuses 'not a PNG' table.png
refuses "must have the image's size" noisy.pgm --inpaint patches/atoms.png
refuses 'must be an image' signals.csv --denoise
refuses 'at least one for each of the 700 atoms' signals.csv -k 700
