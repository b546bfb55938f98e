source "$(dirname "$0")/common.sh"

# Consonants and vowels by turns.
for _ in $(seq 40); do printf 'banänäbäbanana'; done >line.txt
echo >>line.txt
run line.txt -k 2 -o result
grep -q '560 symbols of 4 kinds, in 1 sequence' out
grep -q 'emits "a" 0.57 "ä" 0.43$' out
grep -Eq '^(0 1 0 1|1 0 1 0) ' result/states.txt

{ echo '>a record'; sed 's/ana/ANA/g; s/nanäbä/&\r\n/g; s/nänä/&\r\n/g' line.txt; } >record.fasta
run record.fasta -k 2 -o again
cmp result/emissions.npy again/emissions.npy

for _ in $(seq 100); do printf '10\n2\n'; done >numbers.txt
run numbers.txt -k 2
grep -q '200 symbols of 2 kinds, in 1 sequence' out
: >empty.txt
refuses 'empty.txt: there are no symbols' empty.txt -k 2
for text in 'state\n0\n1\n1\n0\n2\n1\n' '0.0\n1.0\n1.0e+00\n0.0\n2.0\n1.0\n' '"0","1","1","0","2","1"\n' '; note\n>a\nAC C\nAGC\n'; do
  printf "$text" >spelt.txt
  run spelt.txt -k 2
  grep -q '6 symbols of 3 kinds' out
done

{ printf 'sep=,\nWeather log,,\n,,\n'; for _ in $(seq 30); do printf '"sun",rain,sun\n,,\n'; done; } >days.csv
run days.csv -k 2 --words
grep -q '90 symbols of 2 kinds, in 30 sequences' out
