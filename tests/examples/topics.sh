source "$(dirname "$0")/common.sh"

# Sixty documents on three themes, in three scripts and both cases.
awk 'BEGIN {
  split("Café crème sugar butter flour CAFÉ", a); split("море волна парус якорь берег МОРЕ", b)
  split("άστρο ήλιος κομήτης τροχιά σελήνη ήλιος", c)
  for (d = 0; d < 60; ++d) {
    for (t = 0; t < 12; ++t) {
      i = (d * d + t * (d % 5 + 1) + int(t / 5)) % 6 + 1
      printf "the %s, ", d % 3 == 0 ? a[i] : d % 3 == 1 ? b[i] : c[i]
    }
    print ""
  }
}' >text.txt

run text.txt -k 3 -o model --show 5 --anchors МОРЕ,café
grep -q '60 documents, 15 words, 720 tokens' out
grep -q 'converged' out
grep ' 1 \[море\]:' out | grep 'парус' | grep -q 'якорь'
grep ' 2 \[café\]:' out | grep 'crème' | grep -q 'flour'
[[ $(wc -l <model/proportions.csv) == 61 ]]

# The same documents gzipped, or as a folder, give the same topics.
gzip -c text.txt >text.txt.gz
mkdir texts
awk '{ file = sprintf("texts/=%02d.txt", NR); print >file; close(file) }' text.txt
gzip texts/=07.txt
printf '\0' >texts/.DS_Store
for input in text.txt.gz texts; do
  run $input -k 3 -o again --anchors МОРЕ,café
  cmp model/topics.npy again/topics.npy
done
grep -q "^\"'=01.txt\"" again/proportions.csv

printf 'Sugar and BUTTER in a café\n\nnothing known\n' >new.txt
run new.txt --apply model -o new.csv
grep -q '^line 1:  9.% topic 2 \[café\]' out
grep -q '^line 3:  no known words' out

sed 's/sugar/honey/g' text.txt >later.txt
run later.txt --warm-start model -o model --show 5
grep ' 2 \[café\]:' out | grep -q honey

# One corpus in each count format.
printf 'ant\nbee\ncat\ndog\n' >words.txt
printf '3\n4\n6\n1 1 9\n1 2 7\n2 3 8\n2 4 9\n3 1 6\n3 2 8\n' >counts.txt
printf '2 0:9 1:7\n2 2:8 3:9\n2 0:6 1:8\n' >counts.dat
{ echo '%%MatrixMarket matrix coordinate integer general' && echo '3 4 6' && tail -n 6 counts.txt; } >counts.mtx
printf 'ant;bee;cat;dog\n9;7;0;0\n0;0;8;9\n6;8;0;0\n' >counts.CSV
run counts.CSV -k 2 -o counted --show 2
grep -q ': dog cat$' out
for input in counts.txt counts.dat counts.mtx; do
  run $input --vocabulary words.txt -k 2 -o again
  cmp counted/topics.npy again/topics.npy
done

# Shards give the whole file's topics, and so do the folders that they were converted into.
head -n 1 counts.dat >a.ldac
tail -n 2 counts.dat | gzip >b.ldac.gz
for inputs in 'a.ldac b.ldac.gz' 'topics-shards/1-a.ldac topics-shards/2-b.ldac.gz' 'counts.txt --cache cache'; do
  run $inputs -k 2 -o again
  cmp counted/topics.npy again/topics.npy
done
run a.ldac b.ldac.gz --apply counted -o new.csv
grep -q '^"document 3"' new.csv
refuses 'text.txt: is text, but a shard must be' a.ldac text.txt

cp model/topics.npy before.npy
printf 'fine\ncaf\351\n' >latin1.txt
head -c 100 text.txt.gz >cut.txt.gz
head -n 6 counts.txt >short.txt
refuses 'latin1.txt: line 2: this is not UTF-8' latin1.txt -o model
refuses 'cut.txt.gz: is damaged' cut.txt.gz -o model
refuses 'short.txt: line 6: the file ends after 3 entries' short.txt -o model
refuses 'missing.txt: cannot be opened' missing.txt -o model
refuses '"zebra" is not a word' text.txt --anchors zebra -o model
refuses 'k is 16' text.txt -k 16 -o model
refuses 'no word that the model knows' counts.CSV --apply model
cmp before.npy model/topics.npy
