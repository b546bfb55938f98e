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
